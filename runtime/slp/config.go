package slp

import "time"

// Config is config.yaml, as a generation pins it at its start.
type Config struct {
	ReadyTimeout   time.Duration `json:"readyTimeout"`
	DialogAfter    time.Duration `json:"dialogAfter"`
	SilenceAfter   time.Duration `json:"silenceAfter"`
	IdleAfter      time.Duration `json:"idleAfter"`
	RedeliverAfter time.Duration `json:"redeliverAfter"`
	EscalateAfter  time.Duration `json:"escalateAfter"`
	CheckInputBox  bool          `json:"checkInputBox"`
	CheckTimeout   time.Duration `json:"checkTimeout"`
	// Budget is what a start without --budget gives its generation.
	Budget     Budget        `json:"budget"`
	MaxReworks int           `json:"maxReworks"`
	MaxStalls  int           `json:"maxStalls"`
	MaxTalk    int           `json:"maxTalk"`
	BusyAfter  time.Duration `json:"busyAfter"`
	// Notify is used only while config.yaml cannot be read: the line there now comes first.
	Notify string `json:"notify,omitempty"`
	// MaySleep is keep_awake: false.
	MaySleep bool `json:"maySleep,omitempty"`
	// Project is the entry of the team's own project.
	Project ProjectConfig `json:"project,omitzero"`
}

// DefaultConfig is what holds where config.yaml is silent.
func DefaultConfig() Config {
	return Config{
		ReadyTimeout:   90 * time.Second,
		DialogAfter:    10 * time.Second,
		SilenceAfter:   2 * time.Minute,
		IdleAfter:      2 * time.Minute,
		RedeliverAfter: 30 * time.Second,
		EscalateAfter:  15 * time.Minute,
		CheckInputBox:  true,
		CheckTimeout:   30 * time.Minute,
		Budget:         20_000_000,
		MaxReworks:     5,
		MaxStalls:      3,
		MaxTalk:        10,
		BusyAfter:      2 * time.Hour,
	}
}

// A ProjectConfig is one folder's entry under projects in config.yaml.
type ProjectConfig struct {
	// Setup is the shell command that prepares each new worktree.
	Setup string `json:"setup,omitempty"`
	// Check is the shell command that a return must pass.
	Check string `json:"check,omitempty"`
	// Allow holds the first words of commands that seats run without approval.
	Allow []string `json:"allow,omitempty"`
}
