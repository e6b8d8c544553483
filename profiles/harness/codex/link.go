package codex

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"maestro/plugin/release"
	"maestro/profiles/harness"
	"maestro/profiles/harness/codex/appserver"
	"maestro/profiles/harness/linkclient"
	"maestro/runtime/link"
)

var _ interface {
	harness.Linker
	harness.Wrapper
	harness.Joiner
} = Harness{}

// LinksSince implements harness.Linker. It is the oldest release that has passed the sandbox matrix.
func (Harness) LinksSince() string { return "0.177.4" }

// Unlinkable implements harness.Linker. No setting rules a link out ahead of a launch.
func (Harness) Unlinkable(_, _ string) string { return "" }

// Join implements harness.Joiner, through the daemon in which a plain `codex` runs.
func (h Harness) Join(ctx context.Context, configDir, cwd, conversation string, client *linkclient.Client) {
	socket := filepath.Join(configDir, "app-server-control", "app-server-control.sock")
	why := appserver.Join(ctx, socket, cwd, conversation, client.Stream(), h.checkVersion)
	sayBye(client, why)
}

// Wrap implements harness.Wrapper.
func (h Harness) Wrap(program string, args []string, addressFile string) (unlinked []string) {
	client, err := linkclient.New(addressFile, "")
	if err != nil {
		return args // the link gets no hello
	}
	line := parseLaunchLine(args)
	launch, err := h.linkedLaunch(program, line)
	if err != nil {
		sayBye(client, err)
		return args
	}
	// The link's socket has a path that is short enough, and that no seat may write. So has this one.
	launch.Socket = filepath.Join(filepath.Dir(client.Socket()), "tui-"+strconv.FormatInt(int64(os.Getpid()), 36))
	ending := appserver.Run(launch, client.Stream())
	if ending.Doubt == nil {
		return nil
	}
	sayBye(client, fmt.Errorf("it was launched again without a link: %w", ending.Doubt))
	if ending.Conversation == "" {
		return args
	}
	// The first prompt has been had. A conversation that has had no turn cannot be resumed.
	if len(h.Transcripts(h.ConfigDir(os.Getenv), ending.Conversation)) > 0 {
		return slices.Concat([]string{"resume", ending.Conversation}, line.flags)
	}
	return line.flags
}

func (h Harness) linkedLaunch(program string, line launchLine) (appserver.Launch, error) {
	version, err := release.Of(program)
	if err != nil {
		return appserver.Launch{}, fmt.Errorf("`codex --version` failed: %w", err)
	}
	if _, err := h.checkVersion(version); err != nil {
		return appserver.Launch{}, err
	}
	launch, err := h.split(line, h.ConfigDir(os.Getenv))
	launch.Program = program
	launch.Version = version
	return launch, err
}

// checkVersion returns the first version number in a text, if that release can be linked.
func (h Harness) checkVersion(text string) (string, error) {
	version := release.In(text)
	if release.Older(version, h.LinksSince()) {
		return "", fmt.Errorf("its Codex, %s, is too old for a link, which needs %s", version, h.LinksSince())
	}
	return version, nil
}

// sayBye does not wait long for a plugin process that is away. That will find the link silent.
func sayBye(client *linkclient.Client, why error) {
	ctx, cancel := context.WithTimeout(context.Background(), link.SilentAfter)
	defer cancel()
	_ = client.Post(ctx, link.Event{Bye: why.Error()})
}
