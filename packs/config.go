package packs

import (
	"maestro/runtime/slp"
)

// LoadConfig reads config.yaml. An absent file, or a key with no value, leaves the defaults.
func LoadConfig(path string) (slp.Config, error) { return LoadConfigFor(path, "") }

// LoadConfigFor is LoadConfig with the entry that projects has for a folder.
func LoadConfigFor(path, project string) (slp.Config, error) {
	file := File{path, slp.InvalidConfig}
	b, _, err := file.Read()
	if err != nil {
		return slp.Config{}, err
	}
	config := slp.DefaultConfig()
	err = file.Decode(b, Fields{
		"ready_timeout":   Set(&config.ReadyTimeout, Value.Duration),
		"dialog_after":    Set(&config.DialogAfter, Value.Duration),
		"silence_after":   Set(&config.SilenceAfter, Value.Duration),
		"idle_after":      Set(&config.IdleAfter, Value.Duration),
		"redeliver_after": Set(&config.RedeliverAfter, Value.Duration),
		"escalate_after":  Set(&config.EscalateAfter, Value.Duration),
		"check_input_box": Set(&config.CheckInputBox, Value.Bool),
		"check_timeout":   Set(&config.CheckTimeout, Value.Duration),
		"budget":          Set(&config.Budget, readBudget),
		"max_reworks":     Set(&config.MaxReworks, Value.Count),
		"max_stalls":      Set(&config.MaxStalls, Value.Count),
		"max_talk":        Set(&config.MaxTalk, Value.Count),
		"busy_after":      Set(&config.BusyAfter, Value.Duration),
		"notify":          Set(&config.Notify, Value.Command),
		"keep_awake":      Set(&config.MaySleep, readOpposite),
		"projects":        Set(&config.Project, projectAt(project)),
	})
	if err != nil {
		return slp.Config{}, err
	}
	return config, nil
}

func readBudget(v Value) (slp.Budget, error) {
	text, err := v.Short()
	if err != nil {
		return 0, err
	}
	budget, err := slp.ParseBudget(text)
	if err != nil {
		return 0, v.Errorf("%v", err)
	}
	return budget, nil
}

func readOpposite(v Value) (bool, error) {
	value, err := v.Bool()
	return !value, err
}
