package slp

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func addTexts(f *testing.F) {
	for _, text := range []string{
		"", "plain", "it's \"so\"", "a\\", `\'`, "$(touch x) `touch x` ${HOME} $((1))", "a; touch x && touch x | tee x > x &", "<(touch x) !! {a,b} * ~ #",
		"one\ntouch x\r\nthree\r", "\x1b[2J\x1b]0;t\a\x00\x7f\u009b\u202e\u2028\ufeff", "/model @file", "-n", "x=1", "\xff\xc3", "日本語 é", strings.Repeat("é ", 200),
	} {
		f.Add(text)
	}
}

// inShells runs a line in sh and bash, in a folder that it must leave empty, and hands over the output.
func inShells(t *testing.T, line string, check func(output string)) {
	for _, shell := range []string{"sh", "bash"} {
		cmd := exec.Command(shell, "-c", line)
		cmd.Dir = t.TempDir()
		output, err := cmd.CombinedOutput()
		if made, _ := os.ReadDir(cmd.Dir); err != nil || len(made) > 0 {
			t.Fatalf("%s -c %q: %v, made %v: %s", shell, line, err, made, output)
		}
		check(string(output))
	}
}

func FuzzSummary(f *testing.F) {
	addTexts(f)
	f.Fuzz(func(t *testing.T, text string) {
		summary := Summary(text)
		odd := func(r rune) bool {
			return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || strings.ContainsRune("'\"`;|&$<>(){}!\\@", r)
		}
		if !utf8.ValidString(summary) || utf8.RuneCountInString(summary) > 160 || strings.ContainsFunc(summary, odd) {
			t.Fatalf("the summary is %q", summary)
		}
		inShells(t, ": [from lead][w2 OPEN] "+summary+"; : read: maestro status w2", func(output string) {
			if output != "" {
				t.Fatalf("%q printed %q", summary, output)
			}
		})
	})
}

func FuzzShellQuote(f *testing.F) {
	addTexts(f)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\x00", "") // no argument can hold it
		inShells(t, "printf '<%s>' "+ShellQuote(text)+" end", func(output string) {
			if output != "<"+text+"><end>" {
				t.Fatalf("%q came back as %q", text, output)
			}
		})
	})
}

func FuzzInert(f *testing.F) {
	addTexts(f)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		encoded, _ := json.Marshal(text)
		encoded = InertJSON(encoded)
		var back string
		if err := json.Unmarshal(encoded, &back); err != nil || back != text {
			t.Fatalf("%q came back as %q: %v", text, back, err)
		}
		if strings.ContainsFunc(Inert(text)+string(encoded), func(r rune) bool {
			return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
		}) {
			t.Fatalf("%q is shown as %q and %q", text, Inert(text), encoded)
		}
	})
}

func FuzzRef(f *testing.F) {
	for _, id := range []string{"w1", "W12", " Shop:W3 ", "d2", "h1", "shop:h1", ":w1", "w", "w0", "w-1", "w+1", "w01", "a:b:w1", "w99999999999", "\xff1"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		ref, err := ParseRef(id, "wdh")
		if err != nil {
			if !Is(err, InvalidArgument) || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("%q gives %q", id, err)
			}
			return
		}
		if again, err := ParseRef(ref.String(), "wdh"); err != nil || again != ref || ref.Number < 1 || ref.Kind == 'h' && ref.Team != "" {
			t.Fatalf("%q is %+v, and then %+v, %v", id, ref, again, err)
		}
	})
}

func FuzzNames(f *testing.F) {
	addTexts(f)
	for _, name := range []string{"api", "Peer-API", "peer-", "peer-peer-x", "lead", "runtime", "_a", "../a", strings.Repeat("a-", 30)} {
		f.Add(name)
	}
	slugForm, agentForm := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`), regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)
	f.Fuzz(func(t *testing.T, name string) {
		slug := TeamSlug(name)
		if !slugForm.MatchString(slug) || len(slug) > MaxName || TeamSlug(slug) != slug {
			t.Fatalf("the slug of %q is %q", name, slug)
		}
		seat, err := ParseAssignee(name)
		if err != nil {
			return
		}
		again, _ := ParseAssignee(string(seat))
		agent := AgentName(seat, slug, "0a1b")
		if again != seat || ShellQuote(string(seat)) != string(seat) || !agentForm.MatchString(agent) || !strings.HasSuffix(agent, "-0a1b") {
			t.Fatalf("%q names %q, then %q, as the agent %q", name, seat, again, agent)
		}
	})
}

func TestExamples(t *testing.T) {
	ref, _ := ParseRef("Shop:W3", "w")
	for _, pair := range [][2]string{
		{ref.String(), "shop:w3"},
		{TeamSlug("My Shop (v2).git"), "my-shop-v2-git"},
		{TeamSlug("店"), "team"},
		{Shorten(" a\n\n b\x1b", 10), "a b"},
		{Shorten("abcde", 5), "abcde"},
		{Shorten("abcdef", 5), "abcd…"},
		{Inert("a\r\nb\r\x1b\tc\u202e"), "a\nb\\x0d\\x1b\tc\\u202e"},
		{ShellQuote("/a/b-c.d"), "/a/b-c.d"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
	for text, ok := range map[string]bool{
		"x": true, "\x00": true, strings.Repeat("x", MaxText): true,
		"": false, " \r\n\t": false, "\ufeff\n": false, "\xff": false, strings.Repeat("x", MaxText+1): false,
	} {
		if err := CheckText("the text", text); (err == nil) != ok {
			t.Errorf("%.20q gives %v", text, err)
		}
	}
}
