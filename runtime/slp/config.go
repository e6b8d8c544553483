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
	}
}
