package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"maestro/scripts/rig"
)

// opsNasty returns 64 KB that a shell, a terminal or Markdown would act on.
func opsNasty(name string) string {
	const unit = "it's \"so\" `touch pwned` $(touch pwned) $HOME \\n %s\r\n\x1b[2J\x1b]0;t\a\u009b\u202e\t日本\n````\n# FORGED\nnext: FORGED\n<script>\n"
	return "- " + name + "\n" + strings.Repeat(unit, 64<<10/len(unit)) + " \n\n"
}

func hasControls(output string) bool {
	return strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && r != '\t' && (unicode.IsControl(r) || r == '\u202e') })
}

func opsInert(t *testing.T, what, output string) string {
	t.Helper()
	if hasControls(output) {
		t.Errorf("%s prints control bytes: %.300q", what, output)
	}
	return output
}

// One generation has every text filled with the worst. Each comes back whole as JSON, and inert as text.
func TestTextsStayText(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	started := w.Start(opsNasty("objective"))
	lead, supervisor := w.Seat("lead"), w.Seat("team-supervisor")
	lead.JSON("work", "take", "w1")
	lead.JSON("work", "add", opsNasty("part"), "--to", "API")
	peer := w.Seat("peer-api")
	printed := 0
	for args := []string{"work", "take", "W2"}; args != nil; {
		text := opsInert(t, "take", peer.Must(args...))
		if strings.Count(text, "\nnext: ") != 1 || len(text) > 30_000 {
			t.Errorf("%s prints %.300q", args, text)
		}
		printed += len(text)
		args = nil
		if _, place, more := strings.Cut(text, "\nnext: maestro status w2 --from "); more {
			args = []string{"status", "w2", "--from", strings.TrimSpace(place)}
		}
	}
	if printed < 64_000 {
		t.Errorf("take and the pages after it print %d bytes", printed)
	}
	piped := "\ufeff\x00" + opsNasty("piped")
	if r := peer.Stdin(piped).Sh("maestro work note w2 - --blocked && maestro work note w2 -- --stall && maestro work note w2 - <<'EOF'\n$(x) `y`\nEOF"); r.Exit != 0 {
		w.Fatalf("%v", r)
	}
	decided := lead.JSON("decide", opsNasty("choice"), "--why="+opsNasty("why"), "--work", "w2")
	lead.Must("work", "note", "w2", opsNasty("note"))
	if r := peer.Run("work", "return", "w2", "early"); r.Exit != 1 || r.Stdout != "" ||
		!strings.HasPrefix(opsInert(t, "an error", r.Stderr), "error: UNREAD_NOTE: ") || strings.Contains(r.Stderr, "\nnext: ") || !strings.Contains(r.Stderr, "\nhint: ") {
		t.Errorf("%v", r)
	}
	peer.JSON("status", "w2") // the refusal had no room for all of the note
	peer.Stdin(opsNasty("proof")).JSON("work", "return", "w2", opsNasty("result"), "--proof", "-", "--blocker", opsNasty("blocker"), "--risk", opsNasty("risk"))
	lead.JSON("work", "accept", "w2", "--reason", opsNasty("reason"))
	supervisor.JSON("work", "note", "w1", opsNasty("question"), "--blocked")

	if text := opsInert(t, "the Hub's status", w.Hub.Must("status")); !strings.HasPrefix(text, "Needs the human") || !strings.Contains(text, "runtimePane: on") || len(text) > 2000 {
		t.Errorf("the Hub's status is %s", text)
	}
	if text := opsInert(t, "status", lead.Must("status")); utf8.RuneCountInString(text) > 1600 || !strings.Contains(text, peer.AgentName) || !strings.Contains(text, "…") {
		t.Errorf("the Lead's status is %s", text)
	}
	w.Wait("ids to complete", func() bool {
		atHub := opsInert(t, "completion", w.Hub.Must("__complete", "work", "note", ""))
		inSeat := opsInert(t, "completion", peer.Must("__complete", "status", ""))
		return strings.HasPrefix(atHub, "shop:w1\t") && strings.HasPrefix(inSeat, "w2\t")
	})
	most := strings.Repeat("x", 1<<20)
	if got := w.Hub.Stdin(most).JSON("decide", "-", "--why", "-1").Decision; got.Choice != most || got.Why != "-1" {
		t.Errorf("1 MiB came back as %d bytes", len(got.Choice))
	}
	if _, err := os.Stat(w.Project + "/pwned"); err == nil {
		t.Error("a text was run")
	}

	stopped := w.Hub.JSON("team", "stop", "shop", "--emergency", "--reason", opsNasty("stop"))
	got := w.Hub.JSON("status", "w2")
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

// outsideSpans drops a line's code spans, each of which ends at the next run of as many backticks.
func outsideSpans(line string) string {
	runs := regexp.MustCompile("`+").FindAllStringIndex(line, -1)
	for i, open := range runs {
		for _, end := range runs[i+1:] {
			if end[1]-end[0] == open[1]-open[0] {
				return line[:open[0]] + outsideSpans(line[end[1]:])
			}
		}
	}
	return line
}

// opsCheckMarkdown follows CommonMark's rules for fences and spans, and reads what stands outside them.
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
		case strings.Contains(outsideSpans(line), "FORGED") || strings.Contains(outsideSpans(line), "<script>"):
			t.Fatalf("an agent's text has left its fence: %q", line)
		}
	}
	want := []string{"# shop g1", "## Work", "### w1: ACTIVE (abandoned), `lead`", "### w2: DONE, `peer-api`", "## Decisions", "### d1", "## Tokens"}
	if !slices.Equal(headings, want) || fence != "" || texts != 15 {
		t.Errorf("the report has %d texts under the headings %.60q", texts, headings)
	}
}
