package plugin

import (
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestTheNamesAreTheManifests(t *testing.T) {
	type pane struct{ ID, Title string }
	var manifest struct {
		ID, Version string
		MinHerdr    string `toml:"min_herdr_version"`
		Panes       []pane
	}
	if err := toml.Unmarshal(Manifest, &manifest); err != nil {
		t.Fatal(err)
	}
	if manifest.ID != ID || manifest.Version != Version || manifest.MinHerdr != MinHerdr ||
		len(manifest.Panes) != 2 || manifest.Panes[0] != (pane{RuntimePane, RuntimeTitle}) || manifest.Panes[1].ID != BoardPane {
		t.Errorf("the manifest says %+v", manifest)
	}
}
