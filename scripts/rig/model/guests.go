package model

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// A guest is a harness other than Claude Code that speaks its wire. It finds the model at URL/<name>.
type guest struct {
	shell string // the name of its shell tool
	// compaction is in a request for a summary, and summary at the start of the message that brings it back.
	compaction, summary string
	// aside matches what it adds to a prompt, and exit what it adds to a command's output.
	aside, exit *regexp.Regexp
}

// Copilot names its conversation only in a path.
var copilotSession = regexp.MustCompile(`session-state/[0-9a-f-]{36}`)

func guests() map[string]guest {
	return map[string]guest{
		"pi": {
			shell:      "bash",
			compaction: "summarization assistant", summary: "The conversation history before this point",
			aside: regexp.MustCompile(`^\b$`), exit: regexp.MustCompile(`\s*Command exited with code (\d+)$`),
		},
		"opencode": {
			shell:      "shell",
			compaction: "<template>", summary: "<conversation-checkpoint>",
			aside: regexp.MustCompile(`(?s)<system-update>.*?</system-update>`), exit: regexp.MustCompile(`\s*(?:Command e|E)xited with code (\d+)\.?$`),
		},
		"copilot": {
			shell:      "bash",
			compaction: "create a detailed summary", summary: "Some of the conversation history",
			aside: regexp.MustCompile(`(?s)<current_datetime>.*?</current_datetime>|<system_reminder>.*?</system_reminder>`),
			exit:  regexp.MustCompile(`\s*<shellId: \S+ completed with exit code (\d+)>$`),
		},
	}
}

func (g guest) wire(name string) wire {
	read := func(r *Request, header http.Header) error {
		if err := readClaude(r, header); err != nil {
			return err
		}
		r.Harness = name
		r.Session = cmp.Or(header.Get("X-Session-Affinity"), strings.TrimPrefix(copilotSession.FindString(r.Instructions), "session-state/"))
		g.tidy(r)
		r.Compaction = strings.Contains(r.Instructions+r.Prompt(), g.compaction)
		r.Side = len(r.Tools) == 0 || r.Compaction
		return nil
	}
	return wire{read, g.write}
}

// tidy takes the harness's own words out of the steps.
func (g guest) tidy(r *Request) {
	var steps []Step
	for _, step := range r.Steps {
		step.Prompt = strings.TrimSpace(g.aside.ReplaceAllString(step.Prompt, ""))
		if strings.HasPrefix(step.Prompt, g.summary) {
			step = Step{Said: step.Prompt}
		}
		if m := g.exit.FindStringSubmatch(step.Output); m != nil {
			step.Output = strings.TrimSuffix(step.Output, m[0])
			_, _ = fmt.Sscan(m[1], &step.Exit)
		}
		if step != (Step{}) {
			steps = append(steps, step)
		}
	}
	r.Steps = steps
}

var templateHeading = regexp.MustCompile(`(?m)^#{2,3} [A-Z].*$`)

func (g guest) write(w http.ResponseWriter, id int, r *Request, reply Reply) {
	if reply.Command != "" {
		reply.Calls = []Call{{g.shell, object{"command": reply.Command, "description": "A command"}}}
		reply.Command = ""
	}
	if r.Compaction { // a harness may want its summary to have the headings that it gave
		headings := templateHeading.FindAllString(r.Prompt(), -1)
		reply.Text = cmp.Or(strings.Join(append(headings, ""), "\n- none\n\n"), reply.Text)
	}
	writeClaude(w, id, r, reply)
}
