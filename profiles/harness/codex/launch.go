package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
)

type object = map[string]any

// maxArgument is a little under what Linux allows in one argument.
const maxArgument = 127 << 10

// Fits implements harness.InstructionLimiter. The instructions travel as one argument.
func (Harness) Fits(instructions string) bool {
	return len(setting("developer_instructions", instructions)) <= maxArgument
}

// Launch repeats the profile on the command line, because a project's own config outranks the render.
func (h Harness) Launch(seat harness.Seat) (harness.Command, error) {
	name, err := h.writeProfile(seat)
	if err != nil {
		return harness.Command{}, err
	}
	own := readOwn(seat.Own)
	name = cmp.Or(own.profile, name) // Codex takes one, and the flags below say all that is in ours
	answers, err := h.seatTrust(seat.ConfigDir, h.RenderPath(seat.ConfigDir, name))
	if err != nil {
		return harness.Command{}, err
	}
	user := h.ownConfig(seat, name, slices.Concat(answers.settings(), own.settings))
	flags, err := user.seatFlags(seat, own.fill(seat.Profile))
	if err != nil {
		return harness.Command{}, err
	}
	flags = own.around(append([]string{"--profile", name}, flags...))

	var resume []string
	if seat.Resume != "" {
		resume = []string{"resume", seat.Resume}
	}
	args := slices.Concat(resume, settingFlags(answers.settings()), flags, harness.Positional(seat.Prompt))
	command := harness.Command{Args: args, HoldsOwn: true}
	if seat.Link != "" {
		command.Env = map[string]string{harness.WrapVariable: seat.Link}
	}
	return command, nil
}

// seatFlags say what a seat has that the user's own Codex has not.
func (c config) seatFlags(seat harness.Seat, profile harness.Profile) ([]string, error) {
	if err := c.policy.check(); err != nil {
		return nil, err
	}
	sandbox, err := c.sandboxFlags(profile.Sandbox, seat.Channel)
	if err != nil {
		return nil, err
	}
	flags := override("developer_instructions", harness.AddInstructions(c.Instructions, seat.Instructions))
	if profile.Effort != "" {
		flags = append(flags, override("model_reasoning_effort", profile.Effort)...)
	}
	return slices.Concat(flags,
		// This offer of a cheaper model near a usage limit would wait all night for an answer.
		override("notice.hide_rate_limit_model_nudge", true),
		leanFlags(profile),
		harness.Option("--cd", seat.Cwd),
		harness.Option("--model", profile.Model),
		c.approvalFlags(profile),
		sandbox,
		c.passEnvironment(seat.Env),
	), nil
}

// override returns the flag that sets one key of Codex's config.
func override(key string, value any) []string { return []string{"-c", setting(key, value)} }

// setting returns a key and its value in the form that -c takes.
func setting(key string, value any) string {
	var line strings.Builder
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(object{"v": value})
	return key + "=" + strings.TrimSpace(strings.TrimPrefix(line.String(), "v = "))
}

func settingFlags(settings []string) []string {
	var flags []string
	for _, s := range settings {
		flags = append(flags, "-c", s)
	}
	return flags
}
