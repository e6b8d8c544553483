//go:build harness || live

package herdr_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestHarnessesInStandIn(t *testing.T) { harnesses(t, standIn("0.8.2", false)) }

const codexConfig = `model_provider = "silent"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.daemon_updates = false
[model_providers.silent]
name = "silent"
base_url = "%s/v1"
wire_api = "responses"
[projects.%q]
trust_level = "trusted"
`

// harnesses runs the real Claude Code and Codex against a model that never answers.
func harnesses(t *testing.T, k kind) {
	for _, h := range []struct{ name, flags, trustDialog, trustStatus, box string }{
		{"claude", "", "trust this folder", "blocked", "❯\u00a0"},
		{"codex", " --no-daemon", "Trust", "idle", "\x1b[0m\x1b[1m›"},
	} {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			model := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if _, _ = io.Copy(io.Discard, r.Body); r.Method == http.MethodPost {
					<-r.Context().Done()
				}
			}))
			t.Cleanup(model.Close)
			w := newWorld(t, k, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8", "ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_AUTH_TOKEN=loopback-only",
				"DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
			trusted := filepath.Join(w.home, "trusted")
			for _, dir := range []string{".codex", "trusted/.git", "new/.git"} {
				w.ok(os.MkdirAll(filepath.Join(w.home, dir), 0o700))
			}
			for name, text := range map[string]string{
				".claude.json":       fmt.Sprintf(`{"hasCompletedOnboarding":true,"projects":{%q:{"hasTrustDialogAccepted":true}}}`, trusted),
				".codex/config.toml": fmt.Sprintf(codexConfig, model.URL, trusted),
				"trusted/.git/HEAD":  "ref: refs/heads/main\n", "new/.git/HEAD": "ref: refs/heads/main\n",
			} {
				w.ok(os.WriteFile(filepath.Join(w.home, name), []byte(text), 0o600))
			}

			asked := w.tab("asked").ID
			w.ok(w.RunLine(asked, "cd new && exec "+h.name+h.flags))
			w.untilScreen(asked, h.trustDialog)
			w.untilStatus(asked, h.trustStatus)
			w.ok(w.ClosePane(asked))

			pane := w.launch("cd trusted && exec " + h.name + h.flags)
			w.same("kind", must(w.Agent(pane)).Agent, h.name)
			w.until(h.box, func() any { return must(w.Screen(pane, true)) })
			w.ok(w.Prompt(pane, "say hello"))
			w.untilStatus(pane, "working")
			w.untilScreen(pane, "esc to interrupt")
			w.ok(w.Call("pane.send_keys", object{"pane_id": pane, "keys": []string{"Esc"}}, nil))
			w.untilStatus(pane, "done")
		})
	}
}
