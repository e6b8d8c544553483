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
	return len(override("developer_instructions", instructions)[1]) <= maxArgument
}

// Launch repeats the profile on the command line, because a project's own config outranks the render.
func (h Harness) Launch(seat harness.Seat) (harness.Command, error) {
	name, err := h.writeProfile(seat)
	if err != nil {
		return harness.Command{}, err
	}
	own := readOwn(seat.Own)
	name = cmp.Or(own.profile, name) // Codex takes one, and the flags below say all that is in ours
	profile := own.fill(seat.Profile)
	user := h.ownConfig(seat, name, own)

	args := []string{"--profile", name}
	args = append(args, override("developer_instructions", harness.AddInstructions(user.Instructions, seat.Instructions))...)
	if profile.Effort != "" {
		args = append(args, override("model_reasoning_effort", profile.Effort)...)
	}
	args = slices.Concat(args,
		// This offer of a cheaper model near a usage limit would wait all night for an answer.
		override("notice.hide_rate_limit_model_nudge", true),
		leanFlags(profile),
		harness.Option("--cd", seat.Cwd),
		harness.Option("--model", profile.Model),
		harness.Option("--ask-for-approval", profile.Permission),
		user.grantChannel(profile.Sandbox, seat.Channel),
		user.passEnvironment(seat.Env),
	)
	var resume []string
	if seat.Resume != "" {
		resume = []string{"resume", seat.Resume}
	}
	command := harness.Command{Args: slices.Concat(resume, own.around(args), harness.Positional(seat.Prompt)), HoldsOwn: true}
	if seat.Link != "" {
		command.Env = map[string]string{harness.WrapVariable: seat.Link}
	}
	return command, nil
}

// override returns the flag that sets one key of Codex's config.
func override(key string, value any) []string {
	var line strings.Builder
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(object{"v": value})
	encoded := strings.TrimSpace(strings.TrimPrefix(line.String(), "v = "))
	return []string{"-c", key + "=" + encoded}
}
