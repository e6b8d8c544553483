package e2e

import (
	"maestro/profiles"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// What is known of a harness stands in its folder, so that adding one touches nothing else.
func TestOnlyProfilesNameAHarness(t *testing.T) {
	folders, _ := filepath.Glob("../../profiles/harness/*")
	var names []string
	for _, folder := range folders {
		if name := filepath.Base(folder); profiles.Named(name) != nil {
			names = append(names, name)
		}
	}
	if len(names) < 2 {
		t.Fatalf("found only the harnesses %v", names)
	}
	// A name may be as short as pi, so it counts only as a word, or as a word of an identifier.
	words := regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	format := `{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}{{"\n"}}{{end}}{{range .IgnoredGoFiles}}{{$dir}}/{{.}}{{"\n"}}{{end}}`
	listed := goList(t, "-f", format, "maestro/cli/...", "maestro/plugin/...", "maestro/runtime/...", "maestro/packs/...", "maestro/store/...")
	for file := range strings.Lines(listed) {
		file = strings.TrimSpace(file)
		// The stand-in for Herdr is test code, and knows the harnesses as Herdr does.
		if strings.HasSuffix(file, "_test.go") || filepath.Base(filepath.Dir(file)) == "herdrtest" {
			continue
		}
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, word := range words.FindAllString(string(content), -1) {
			if slices.Contains(names, strings.ToLower(word)) {
				t.Errorf("%s names %s", file, word)
			}
		}
	}
}
