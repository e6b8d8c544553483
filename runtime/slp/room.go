package slp

import (
	"path/filepath"
	"strconv"
	"strings"
)

// The variables by which a launch tells its processes who they are.
const (
	EnvHome       = "MAESTRO_HOME"
	EnvInstance   = "MAESTRO_INSTANCE"
	EnvChannel    = "MAESTRO_CHANNEL"
	EnvTeam       = "MAESTRO_TEAM"
	EnvGeneration = "MAESTRO_GENERATION"
	EnvLauncher   = "MAESTRO_LAUNCHER"
)

// A Room is the real path of the Hub room. Its methods name everything that lives there.
type Room string

// Path joins names to the room's path.
func (r Room) Path(names ...string) string { return filepath.Join(string(r), filepath.Join(names...)) }

// Holds reports whether the real path is the room or lies below it.
func (r Room) Holds(path string) bool {
	return path == string(r) || strings.HasPrefix(path, string(r)+string(filepath.Separator))
}

// The owner's files.
func (r Room) Pack() string     { return r.Path("SLP.md") }
func (r Room) Config() string   { return r.Path("config.yaml") }
func (r Room) Profiles() string { return r.Path("profiles") }

// What install puts there. Bin stands first on a seat's PATH, and Launcher runs the installed
// binary for this room whatever the environment says.
func (r Room) Bin() string      { return r.Path("bin") }
func (r Room) Binary() string   { return r.Path("bin", "maestro") }
func (r Room) Plugin() string   { return r.Path(".maestro", "plugin") }
func (r Room) Launcher() string { return r.Path(".maestro", "plugin", "bin", "maestro") }

// The plugin process's files.
func (r Room) Private() string { return r.Path(".maestro") }
func (r Room) Store() string   { return r.Path(".maestro", "hub.db") }
func (r Room) Socket() string  { return r.Path(".maestro", "plugin.sock") }
func (r Room) Lock() string    { return r.Path(".maestro", "plugin.lock") }
func (r Room) Log() string     { return r.Path(".maestro", "plugin.log") }
func (r Room) Outbox() string  { return r.Path(".maestro", "notify.json") }
func (r Room) Pastes() string  { return r.Path(".maestro", "pastes.json") }
func (r Room) Run() string     { return r.Path(".maestro", "run") }

// Channel is the Hub's. It lies outside Private, which a Hub agent may not write.
func (r Room) Channel() string { return r.Path(".channel") }

// HubLinks holds each harness's HubLink, which has the link's files for agents started in the room.
func (r Room) HubLinks() string              { return r.Path(".maestro", "links") }
func (r Room) HubLink(harness string) string { return filepath.Join(r.HubLinks(), harness) }

// Temporary is a generation's folder, which goes at its stop.
func (r Room) Temporary(g *Generation) string {
	return filepath.Join(r.Run(), g.ID+"-g"+strconv.Itoa(g.Number))
}

// SeatFolder holds a seat's pinned files.
func (r Room) SeatFolder(g *Generation, seat Actor) string {
	return filepath.Join(r.Temporary(g), string(seat))
}

// SeatChannel is the one folder here that a seat may write.
func (r Room) SeatChannel(g *Generation, seat Actor) string {
	return filepath.Join(r.SeatFolder(g, seat), "channel")
}
