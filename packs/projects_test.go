package packs

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"maestro/runtime/slp"
)

// shopInHome makes ~/code/shop, and a link to it at ~/link.
func shopInHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	shop := filepath.Join(home, "code", "shop")
	if err := os.MkdirAll(shop, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(shop, filepath.Join(home, "link")); err != nil {
		t.Fatal(err)
	}
	return shop
}

func TestAProjectsEntryIsFoundHoweverItIsWritten(t *testing.T) {
	shop := shopInHome(t)
	const body = ":\n    setup: npm ci\n    check: npm test\n    allow: [npm test, npm run lint]\n"
	const plain = "projects:\n  ~/code/shop" + body
	texts := []string{
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		plain + "  ~/code/gone:\n    check: make\n  ~/code:\n    check: make\n",
		"Projects:\n\n  ~/code/shop:\n    Setup: 'npm ci'\n    CHECK: |\n      npm test\n    allow:\n    - npm  test # quick\n    - npm run lint\n",
	}
	for _, folder := range []string{"~/code/shop", "~/code/shop/", `"~/link"`, "$HOME/code//shop/.", "~/link/../shop", shop} {
		texts = append(texts, "projects:\n  "+folder+body)
	}
	want := slp.ProjectConfig{Setup: "npm ci", Check: "npm test", Allow: []string{"npm test", "npm run lint"}}
	for _, text := range texts {
		got, err := LoadConfigFor(writeTemp(t, text), shop)
		if err != nil || !reflect.DeepEqual(got.Project, want) {
			t.Errorf("%q gives %+v, %v", text, got.Project, err)
		}
	}
	got, err := LoadConfigFor(writeTemp(t, plain), filepath.Dir(shop))
	if err != nil || !reflect.DeepEqual(got.Project, slp.ProjectConfig{}) {
		t.Errorf("another folder gets %+v, %v", got.Project, err)
	}
}

func TestFaultsInProjects(t *testing.T) {
	shop := shopInHome(t)
	for text, want := range map[string]string{
		"  code/shop:\n    check: make":                         ":2: code/shop is not a project's folder",
		"  ~/code/shop:\n  check: make":                         ":3: check is not a project's folder",
		"  - ~/code/shop":                                       ":1: projects must be lines of the form",
		"  ~/code/shop:\n  ~/link:":                             ":3: ~/link is the same folder as the one on line 2",
		"  ~/other:\n    test: make":                            `:3: unknown key "test"`,
		"  ~/link:\n    setup: [a, b]":                          ":3: setup must be one command",
		"  ~/link:\n    check: ! grep -r TODO":                  ":3: check starts with !",
		"  ~/link:\n    check: " + strings.Repeat("a", 5000):    ":3: check is longer than 4 KiB",
		"  ~/link:\n    check: npm\u00a0test":                   ":3: check holds a no-break space",
		"  ~/link:\n    allow: make, ls":                        ":3: allow has a comma",
		"  ~/link:\n    allow:\n    - make\n    - Bash(npm:*)":  ":5: allow takes the first words",
		"  ~/link:\n    allow:\n    - make && ls\n    - make a": ":4: allow takes the first words",
	} {
		_, err := LoadConfigFor(writeTemp(t, "projects:\n"+text), shop)
		wantError(t, err, slp.InvalidConfig, "config.yaml"+want)
	}
}
