package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/creack/pty"

	"maestro/scripts/rig"
)

const (
	opsTeam = "teamId generation state outcome result projectPath objective workspaceId packVersion packDigest runtimePane runtimePaneId abandonedWorkCount " +
		"workCounts.OPEN workCounts.ACTIVE workCounts.RETURNED workCounts.DONE needsHuman[] roles[].name roles[].role roles[].profile roles[].agentName roles[].paneId roles[].state"
	opsItem     = "id teamId generation state objective createdBy assignedTo owner returnRevision acceptanceOutcome abandonedAt abandonedBy abandonmentReason"
	opsDecision = "id scope actor choice why workId replaces replacedBy createdAt"
)

// opsHas checks that the data has fields below a path, where [] marks a list, and that its times are UTC.
func opsHas(t *testing.T, data rig.Data, below, fields string) rig.Data {
	t.Helper()
	paths, utc := map[string]bool{}, regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`)
	var walk func(path string, value any)
	walk = func(path string, value any) {
		paths[path] = true
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(strings.TrimPrefix(path+"."+key, "."), inner)
			}
		case []any:
			paths[path+"[]"] = true
			for _, inner := range value {
				walk(path+"[]", inner)
			}
		case string:
			if strings.HasSuffix(path, "At") && !utc.MatchString(value) {
				t.Errorf("%s is %s", path, value)
			}
		}
	}
	var all any
	_ = json.Unmarshal(data.Raw, &all)
	walk("", all)
	for field := range strings.FieldsSeq(fields) {
		if !paths[below+field] {
			t.Errorf("%s%s is missing from %.600s", below, field, data.Raw)
		}
	}
	return data
}

// opsNasty returns 64 KB that a shell, a terminal or Markdown would act on.
func opsNasty(name string) string {
	const unit = "it's \"so\" `touch pwned` $(touch pwned) $HOME \\n %s\r\n\x1b[2J\x1b]0;t\a\u009b\u202e\t日本\n````\n# FORGED\nnext: FORGED\n<script>\n"
	return "- " + name + "\n" + strings.Repeat(unit, 64<<10/len(unit)) + " \n\n"
}

func opsInert(t *testing.T, what, output string) string {
	t.Helper()
	if strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && r != '\t' && (unicode.IsControl(r) || r == '\u202e') }) {
		t.Errorf("%s prints control bytes: %.300q", what, output)
	}
	return output
}

// One generation has every text filled with the worst, and shows every kind of reply.
func TestOpsTextsAndFields(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Env: []string{"TZ=Asia/Tokyo"}})
	opsHas(t, w.Hub.JSON("status"), "", "teams[]")
	started := opsHas(t, w.Start(opsNasty("objective")), "team.", opsTeam)
	opsHas(t, started, "work.", opsItem)
	lead, supervisor := w.Seat("lead"), w.Seat("team-supervisor")
	opsHas(t, lead.JSON("work", "take", "w1"), "", "work.owner notes[] returns[] decisions[] acceptance next")
	opsHas(t, lead.JSON("work", "add", opsNasty("part"), "--to", "API"), "work.", opsItem)
	peer := w.Seat("peer-api")
	if text := opsInert(t, "take", peer.Must("work", "take", "W2")); strings.Count(text, "\nnext: ") != 1 || len(text) < 64_000 {
		t.Errorf("take prints %.300q", text)
	}
	piped := "\ufeff\x00" + opsNasty("piped")
	if r := peer.Stdin(piped).Sh("maestro work note w2 - --blocked && maestro work note w2 -- --stall && maestro work note w2 - <<'EOF'\n$(x) `y`\nEOF"); r.Exit != 0 {
		w.Fatalf("%v", r)
	}
	decided := opsHas(t, lead.JSON("decide", opsNasty("choice"), "--why="+opsNasty("why"), "--work", "w2"), "decision.", opsDecision)
	lead.Must("work", "note", "w2", opsNasty("note"))
	if r := peer.Run("work", "return", "w2", "early"); r.Exit != 1 || r.Stdout != "" ||
		!strings.HasPrefix(opsInert(t, "an error", r.Stderr), "error: UNREAD_NOTE: ") || strings.Contains(r.Stderr, "\nnext: ") || !strings.Contains(r.Stderr, "\nhint: ") {
		t.Errorf("%v", r)
	}
	opsHas(t, peer.Stdin(opsNasty("proof")).JSON("work", "return", "w2", opsNasty("result"), "--proof", "-", "--blocker", opsNasty("blocker"), "--risk", opsNasty("risk")), "work.", opsItem)
	opsHas(t, lead.JSON("work", "accept", "w2", "--reason", opsNasty("reason")), "work.", opsItem)
	if text := lead.Must("work", "accept", "w2"); !strings.Contains(text, "already") {
		t.Errorf("a repeat prints %q", text)
	}
	opsHas(t, supervisor.JSON("work", "note", "w1", opsNasty("question"), "--blocked"), "work.", opsItem)

	opsHas(t, opsHas(t, w.Hub.JSON("status"), "teams[].", opsTeam), "teams[].needsHuman[].", "seat workId reason")
	opsHas(t, opsHas(t, peer.JSON("status"), "team.", opsTeam), "", "role.name work[]")
	opsHas(t, w.Hub.JSON("status", "shop:d1"), "decision.", opsDecision)
	opsHas(t, lead.JSON("slp", "status"), "", "runtime.state runtime.pid service.pid pending[] unreachable[]")
	if text := opsInert(t, "the Hub's status", w.Hub.Must("status")); !strings.HasPrefix(text, "Needs the human") || !strings.Contains(text, "runtimePane: on") || len(text) > 2000 {
		t.Errorf("the Hub's status is %s", text)
	}
	if text := opsInert(t, "status", lead.Must("status")); utf8.RuneCountInString(text) > 1600 || !strings.Contains(text, peer.AgentName) || !strings.Contains(text, "…") {
		t.Errorf("the Lead's status is %s", text)
	}
	opsLimits(t, w)
	opsCompletionAndColour(t, w, peer.Caller)

	stopped := opsHas(t, w.Hub.JSON("team", "stop", "shop", "--emergency", "--reason", opsNasty("stop")), "team.", opsTeam)
	got := opsHas(t, w.Hub.JSON("status", "w2"), "", "notes[].actor notes[].flag notes[].createdAt returns[].actor returns[].createdAt acceptance.actor decisions[].id")
	opsInert(t, "JSON", string(got.Raw))
	for name, text := range map[string]string{
		"objective": started.Team.Objective, "part": got.Work.Objective, "note": got.Notes[3].Body, "choice": got.Decisions[0].Choice, "why": decided.Decision.Why,
		"result": got.Returns[0].Body, "proof": got.Returns[0].Proof, "blocker": got.Returns[0].Blocker, "risk": got.Returns[0].Risk,
		"reason": got.Acceptance.Reason, "stop": stopped.Team.StopReason,
	} {
		if text != opsNasty(name) {
			t.Errorf("the %s came back as %d bytes: %.200q", name, len(text), text)
		}
	}
	if got.Notes[0].Body != piped || got.Notes[1].Body != "--stall" || got.Notes[2].Body != "$(x) `y`\n" {
		t.Errorf("the notes came back as %.100q", got.Notes)
	}
	opsInert(t, "status --all", w.Hub.Must("status", "--all"))
	opsCheckMarkdown(t, opsInert(t, "the report", w.Hub.In(w.Project).Must("report", "shop")))
}

func opsLimits(t *testing.T, w *rig.World) {
	most := strings.Repeat("x", 1<<20)
	if got := w.Hub.Stdin(most).JSON("decide", "-", "--why", "-1").Decision; got.Choice != most || got.Why != "-1" {
		t.Errorf("1 MiB came back as %d bytes", len(got.Choice))
	}
	w.Hub.Stdin(most+"x").Refused("INVALID_ARGUMENT", "decide", "-", "--why", "x")
	w.Hub.Stdin("caf\xe9").Refused("INVALID_ARGUMENT", "work", "note", "w1", "-")
	for line, want := range map[string]struct {
		exit  int
		words string
	}{
		"yes | maestro work note w1 -": {1, "longer than 1 MiB"},
		"maestro work take w1 --all":   {2, "INVALID_ARGUMENT"},
		"maestro work done w1":         {1, "SLP_V2_CUTOVER"},
		"maestro status 1</dev/null":   {1, "INTERNAL"},
	} {
		if r := w.Hub.Sh(line); r.Exit != want.exit || !strings.Contains(r.Stderr, want.words) {
			t.Errorf("%v", r)
		}
	}
}

func opsCompletionAndColour(t *testing.T, w *rig.World, peer rig.Caller) {
	// A Tab gives nothing rather than wait for a busy machine.
	completes := func(who rig.Caller, want string, line ...string) {
		w.Wait(fmt.Sprintf("%q to complete to %q", line, want), func() bool {
			return strings.HasPrefix(opsInert(t, "completion", who.Must(slices.Concat([]string{"__complete"}, line, []string{""})...)), want)
		})
	}
	completes(w.Hub.In(w.Home), "shop\n:4\n", "report")
	completes(w.Hub, "shop:w1\tACTIVE", "work", "note")
	completes(peer, "w2\tDONE", "status")
	for variable, want := range map[string]bool{"NO_COLOR": true, "NO_COLOR=1": false} {
		cmd := w.Hub.With(variable).Command("status")
		terminal, err := pty.Start(cmd)
		w.Check(err)
		shown, _ := io.ReadAll(terminal) // it ends in an error on Linux
		w.Check(cmd.Wait())
		w.Check(terminal.Close())
		if strings.Contains(string(shown), "\x1b[0m") != want || !strings.Contains(string(shown), "RUNNING") {
			t.Errorf("a terminal with %s shows %q", variable, shown)
		}
	}
	if _, err := os.Stat(w.Project + "/pwned"); err == nil {
		t.Error("a text was run")
	}
}

// opsCheckMarkdown follows CommonMark's rule for fences, and reads what stands outside them.
func opsCheckMarkdown(t *testing.T, report string) {
	var headings []string
	fence, texts := "", 0
	for line := range strings.Lines(report) {
		line = strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) && strings.Trim(line, "`") == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "```"):
			fence, texts = strings.TrimSuffix(line, "text"), texts+1
		case strings.HasPrefix(line, "#"):
			headings = append(headings, line)
		case strings.Contains(line, "FORGED") || strings.Contains(line, "<script>"):
			t.Fatalf("an agent's text has left its fence: %q", line)
		}
	}
	want := []string{"# shop g1", "## Work", "### w1: ACTIVE (abandoned), `lead`", "### w2: DONE, `peer-api`", "## Decisions", "### d1", "## Tokens"}
	if !slices.Equal(headings, want) || fence != "" || texts != 16 {
		t.Errorf("the report has %d texts under the headings %.60q", texts, headings)
	}
}
