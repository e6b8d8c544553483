package store

import (
	"reflect"
	"testing"
	"time"

	"maestro/runtime/slp"
)

// loadedConfig returns the config of a generation whose charter holds this one.
func loadedConfig(t *testing.T, config any) slp.Config {
	inFixtures(t, oldestFixtures)
	hub, _, _ := openShop(t)
	check(t, hub.file.write(func(tx *transaction) {
		tx.exec(`INSERT INTO charters VALUES ('shop', 3, 'Add a till', 'abc123', ?, '{}')`, asJSON{config})
		tx.exec(`INSERT INTO generations VALUES ('shop', 3, '00000003', 0, '{}')`)
	}))
	g, err := hub.Generation("shop", 3)
	check(t, err)
	return g.Config
}

func TestAKeyThatATeamDidNotPinHasItsDefault(t *testing.T) {
	want := slp.DefaultConfig()
	want.IdleAfter = time.Hour
	got := loadedConfig(t, map[string]any{"idleAfter": time.Hour})
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAPinnedZeroIsNotReplacedByADefault(t *testing.T) {
	got := loadedConfig(t, slp.Config{})
	if !reflect.DeepEqual(got, slp.Config{}) {
		t.Errorf("got %+v: a key that has a default must not be omitempty", got)
	}
}
