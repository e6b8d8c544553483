package packs

import (
	"strings"
	"time"

	"maestro/runtime/slp"
)

// LoadConfig reads config.yaml. An absent file, or a key with no value, leaves the defaults.
func LoadConfig(path string) (slp.Config, error) {
	file, config := File{path, slp.InvalidConfig}, slp.DefaultConfig()
	b, _, err := file.Read()
	if err != nil {
		return slp.Config{}, err
	}
	err = file.Decode(b, Fields{
		"ready_timeout":   duration(&config.ReadyTimeout),
		"dialog_after":    duration(&config.DialogAfter),
		"silence_after":   duration(&config.SilenceAfter),
		"idle_after":      duration(&config.IdleAfter),
		"redeliver_after": duration(&config.RedeliverAfter),
		"escalate_after":  duration(&config.EscalateAfter),
		"check_input_box": boolean(&config.CheckInputBox),
	})
	if err != nil {
		return slp.Config{}, err
	}
	return config, nil
}

// longest keeps doubled pauses and deadlines far from overflow.
const longest = 365 * 24 * time.Hour

func duration(into *time.Duration) func(Value) error {
	return func(v Value) error {
		text, err := v.Short()
		if text == "" {
			return err
		}
		*into, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil || *into <= 0 || *into > longest {
			return v.Errorf("must be a time with its unit, such as 90s, 2m or 1h30m, above zero and at most a year, not %q", text)
		}
		return nil
	}
}

func boolean(into *bool) func(Value) error {
	return func(v Value) error {
		text, err := v.Short()
		switch strings.ToLower(text) {
		case "":
		case "true", "yes", "on":
			*into = true
		case "false", "no", "off":
			*into = false
		default:
			return v.Errorf("must be true or false, not %q", text)
		}
		return err
	}
}
