package packs

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"maestro/runtime/slp"
)

const sample = "---\nversion: 1.10\nprofiles:\n  team-supervisor: boss\n  lead: lead\n  peer: peer\n---\nBe brief.\n\n---\nÇa va.\n"

func wantError(t *testing.T, err error, code slp.Code, message string) {
	t.Helper()
	if !slp.Is(err, code) || !strings.Contains(slp.AsError(err).Message, message) {
		t.Errorf("got %v, want %s with %q", err, code, message)
	}
}

func TestShippedPack(t *testing.T) {
	pack, err := Parse("SLP.md", Shipped())
	if n := utf8.RuneCountInString(pack.Agreement); err != nil || n == 0 || n >= 350 {
		t.Fatalf("agreement of %d characters, error %v", n, err)
	}
}

func TestPackAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"plain":           sample,
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(sample, "\n", "\r"),
		"byte order mark": "\ufeff" + sample,
		"blank lines":     "\n \n" + sample + "\n\n",
		"no last newline": strings.TrimSpace(sample),
		"padded fences":   strings.Replace(sample, "---\n", "--- \t\n", 2),
		"letter case":     strings.NewReplacer("version", "Version", "lead: lead", "LEAD: Lead").Replace(sample),
		"quotes":          strings.NewReplacer("1.10", `"1.10" # second try`, "boss", "' boss '").Replace(sample),
	} {
		pack, err := Parse("SLP.md", []byte(text))
		profiles := map[slp.Role]string{slp.RoleSupervisor: "boss", slp.RoleLead: "lead", slp.RolePeer: "peer"}
		if err != nil || pack.Version != "1.10" || !maps.Equal(pack.Profiles, profiles) || pack.Agreement != "Be brief.\n\n---\nÇa va." {
			t.Errorf("%s: got %+v, %v", name, pack, err)
		}
		if string(pack.Bytes) != text || pack.Digest != fmt.Sprintf("%x", sha256.Sum256([]byte(text))) {
			t.Errorf("%s: the bytes and digest are not the file's", name)
		}
	}
}

func TestPackFaultsNameTheLine(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(sample, from, to, 1) }
	bomb := "version: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c <= 'z'; c++ {
		bomb += fmt.Sprintf("%c: &%c [%s]\n", c, c, strings.Repeat(fmt.Sprintf("*%c, ", c-1), 9))
	}
	for _, c := range []struct{ text, want string }{
		{"", "SLP.md:1: the pack must start with front matter"},
		{"\n# Title\n" + sample, "SLP.md:2: the pack must start with front matter"},
		{"---\nversion: 1\n", "SLP.md:1: the front matter that starts here has no closing"},
		{edit("version: 1.10\n", ""), "has no version"},
		{edit("  peer: peer\n", ""), "SLP.md:3: no profile is named for peer"},
		{"\n\n" + edit("  lead", "  laed"), `SLP.md:7: unknown key "laed"`},
		{edit("  peer", "  Lead"), "SLP.md:6: lead is already set on line 5"},
		{edit("  lead", "\tlead"), "SLP.md:5: not valid YAML"},
		{edit("  peer", " peer"), `SLP.md:6: not valid YAML near " peer: peer"`},
		{edit("boss", `"a" and b`), "SLP.md:4: not valid YAML"},
		{edit("boss", "[boss"), "SLP.md:4: not valid YAML"},
		{edit("boss", "[a, b]"), "SLP.md:4: team-supervisor must be text"},
		{edit("boss", "!boss"), "SLP.md:4: team-supervisor starts with !"},
		{edit("boss", `"a\e[2J"`), "SLP.md:4: team-supervisor holds a control character"},
		{edit("boss", `"a\nb"`), "SLP.md:4: team-supervisor must be one line"},
		{edit("lead: lead\n  peer: peer", "lead: &a lead\n  peer: *a"), "SLP.md:6: peer is a YAML alias"},
		{"---\n" + bomb + "---\n", "SLP.md:2: version must be text"},
		{"---\nversion: 1\nprofiles: lead\n---\n", "SLP.md:3: profiles must be lines"},
		{"---\nversion: " + strings.Repeat("[", 60000) + "\n---\n", "not valid YAML"},
		{edit("Ça", "\xc7a"), "SLP.md:11: the text is not UTF-8"},
		{"\xff\xfe-\x00-\x00", "SLP.md:1: the text is not UTF-8"},
		{edit("Be", "\x00"), "SLP.md:8: the line holds a control character"},
		{sample + strings.Repeat("x", slp.MaxOwnerFile), "larger than 64 KiB"},
	} {
		_, err := Parse("SLP.md", []byte(c.text))
		wantError(t, err, slp.InvalidPack, c.want)
	}
}

func TestLoadReadsOnlySmallRegularFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "SLP.md")
	_, err := Load(path)
	wantError(t, err, slp.PackMissing, path)

	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{path, filepath.Dir(path)} {
		_, err = Load(path)
		wantError(t, err, slp.InvalidPack, "not a regular file")
	}

	path = writeTemp(t, sample)
	if pack, err := Load(path); err != nil || pack.Version != "1.10" {
		t.Errorf("got %+v, %v", pack, err)
	}
	if err := os.Truncate(path, 1<<34); err != nil {
		t.Fatal(err)
	}
	_, err = Load(path)
	wantError(t, err, slp.InvalidPack, "larger than")
}

func writeTemp(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestConfig(t *testing.T) {
	for _, path := range []string{"absent.yaml", writeTemp(t, ""), writeTemp(t, "---\n# idle_after: 1s\n"), writeTemp(t, "idle_after:\ncheck_input_box: ~\n---\n")} {
		if got, err := LoadConfig(path); err != nil || !reflect.DeepEqual(got, slp.DefaultConfig()) {
			t.Errorf("got %+v, %v, want the defaults", got, err)
		}
	}
	got, err := LoadConfig(writeTemp(t, "\ufeffReady_Timeout: 1h 30m\r\ndialog_after: '250ms'\r\nsilence_after: 3M\r\n"+
		"idle_after: 4s\r\n\r\nredeliver_after: 1.5s\r\nescalate_after: 6 m\r\ncheck_input_box: No\r\n"+
		"budget: 1.5m\r\nmax_reworks: 7\r\nmax_stalls: 8\r\nmax_talk: 9\r\nbusy_after: 3h\r\n"))
	want := slp.Config{
		CheckTimeout: 30 * time.Minute,
		Budget:       1_500_000, MaxReworks: 7, MaxStalls: 8, MaxTalk: 9, BusyAfter: 3 * time.Hour,
		ReadyTimeout: 90 * time.Minute, DialogAfter: 250 * time.Millisecond, SilenceAfter: 3 * time.Minute,
		IdleAfter: 4 * time.Second, RedeliverAfter: 1500 * time.Millisecond, EscalateAfter: 6 * time.Minute,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestConfigFaults(t *testing.T) {
	for text, want := range map[string]string{
		"\nidle_after: 90":                     "config.yaml:2: idle_after must be a time with its unit",
		"budget: lots":                         "config.yaml:1: budget must be a number of tokens",
		"max_talk: 0":                          "a whole number above zero",
		"idle_after: 0s":                       "above zero",
		"idle_after: -1m":                      "above zero",
		"idle_after: 99999h":                   "at most a year",
		"check_input_box: maybe":               `config.yaml:1: check_input_box must be true or false, not "maybe"`,
		"check_input_box: [true]":              "must be text",
		"idle-after: 1s":                       `config.yaml:1: unknown key "idle-after"`,
		"a: \"b\n c\n d\n e\"\nf: g\nh: \"i\n": "config.yaml:6: not valid YAML",
		"a: [b,\n c,\n d,\n e]\nf: g\nh: [i\n": "config.yaml:6: not valid YAML",
		"idle_after:1s":                        "must be lines of the form `key: value`",
		"idle_after: 1s\n---\nidle_after: 2s":  "config.yaml:3: a second YAML document",
		"```yaml\nidle_after: 1s\n```":         "config.yaml:1: not valid YAML near \"```yaml\"",
	} {
		_, err := LoadConfig(writeTemp(t, text))
		wantError(t, err, slp.InvalidConfig, want)
	}
}

func TestNestedMappingsWithTheOwnersKeys(t *testing.T) {
	type project struct {
		check string
		allow []string
		tries int
	}
	decode := func(text string) (map[string]project, error) {
		projects := map[string]project{}
		readProject := func(v Value) error {
			p := project{tries: 3}
			err := v.Mapping(Fields{
				"check": Set(&p.check, Value.Prose),
				"allow": Set(&p.allow, Value.List),
				"tries": Set(&p.tries, Value.Count),
			})
			projects[v.Key] = p
			return err
		}
		err := File{"a.yaml", slp.InvalidConfig}.Decode([]byte(text), Fields{
			"projects": func(v Value) error { return v.Entries(readProject) },
		})
		return projects, err
	}

	got, err := decode("Projects:\r\n  ~/Shop:\r\n    Check: make\r\n    allow: [a b, c]\r\n    tries: 5\r\n  ~/shop:\r\n    tries: ''\r\n")
	want := map[string]project{"~/Shop": {"make", []string{"a b", "c"}, 5}, "~/shop": {tries: 3}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, want := range map[string]string{
		"projects:\n  a:\n  a:":              "a.yaml:3: a is already set on line 2",
		"projects:\n  [a]: b":                "a.yaml:2: a key must be one line of plain text",
		"projects:\n  a:\n    chek: x":       `a.yaml:3: unknown key "chek"`,
		"projects:\n  a:\n    tries: 1.5":    "a.yaml:3: tries must be a whole number",
		"projects:\n  a:\n    tries: 0":      "a.yaml:3: tries must be a whole number above zero",
		"projects:\n  a:\n    tries: !five":  "a.yaml:3: tries starts with !",
		"projects:\n  a:\n    check: fix #1": `a.yaml:3: check would lose "#1"`,
	} {
		_, err := decode(text)
		wantError(t, err, slp.InvalidConfig, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("---\nversion: &a 1\nprofiles: {<<: *a, ? [a] : b}\n...\n---\n"))
	f.Fuzz(func(t *testing.T, b []byte) {
		pack, err := Parse("SLP.md", b)
		if err != nil {
			wantError(t, err, slp.InvalidPack, "SLP.md")
		} else if text := pack.Version + pack.Agreement; pack.Version == "" || len(pack.Profiles) != 3 || !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) {
			t.Errorf("accepted %+v", pack)
		}
	})
}

func TestAMisnamedConfigIsNotPassedOver(t *testing.T) {
	for _, name := range []string{"config.yml", "config.yaml.txt", "Config.yml"} {
		path := writeTemp(t, "idle_after: 1s")
		if err := os.Rename(path, filepath.Join(filepath.Dir(path), name)); err != nil {
			t.Fatal(err)
		}
		_, err := LoadConfig(path)
		wantError(t, err, slp.InvalidConfig, name+" is read only under the name config.yaml")
	}
}
