package store_test

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"maestro/profiles"
	"maestro/runtime/slp"
)

// stored names each value that a store holds as JSON.
var stored = map[string]reflect.Type{
	"check":      reflect.TypeFor[slp.Check](),
	"config":     reflect.TypeFor[slp.Config](),
	"generation": reflect.TypeFor[slp.Generation](),
	"item":       reflect.TypeFor[slp.Item](),
	"ledger":     reflect.TypeFor[slp.Ledger](),
	"notice":     reflect.TypeFor[slp.Notice](),
	"pin":        reflect.TypeFor[profiles.Pin](),
	"snapshot":   reflect.TypeFor[slp.Snapshot](),
}

const (
	releasedKeys = "testdata/keys/format2.txt"
	addedKeys    = "testdata/keys/added.txt"
)

// Domain structs are stored as they are, so a changed tag or type would change the format unseen.
func TestStoredKeysArePinned(t *testing.T) {
	var keys []string
	for name, value := range stored {
		keys = append(keys, keysOf(name, value)...)
	}
	slices.Sort(keys)
	released := readKeys(t, releasedKeys)
	added := readKeys(t, addedKeys)

	for _, key := range released {
		if !slices.Contains(keys, key) {
			t.Errorf("users' stores hold %q: keep the field's JSON tag and type", key)
		}
	}
	for _, key := range added {
		if !slices.Contains(keys, key) {
			t.Errorf("%s lists %q, which is not stored", addedKeys, key)
		}
	}
	for _, key := range keys {
		if !slices.Contains(released, key) && !slices.Contains(added, key) {
			t.Errorf("a new key is stored; add this line to store/%s:\n%s", addedKeys, key)
		}
	}
}

func readKeys(t *testing.T, path string) (keys []string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			keys = append(keys, line)
		}
	}
	return keys
}

// keysOf returns a line for each leaf below path, such as "generation.seats[].name string".
func keysOf(path string, value reflect.Type) []string {
	if value == reflect.TypeFor[slp.Time]() {
		return []string{path + " time"}
	}
	switch value.Kind() {
	case reflect.Pointer:
		return keysOf(path, value.Elem())
	case reflect.Slice:
		return keysOf(path+"[]", value.Elem())
	case reflect.Map:
		return keysOf(path+".*", value.Elem())
	case reflect.Struct:
		return fieldKeys(path, value)
	}
	return []string{path + " " + jsonType(value)}
}

func fieldKeys(path string, value reflect.Type) (keys []string) {
	for field := range value.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "-":
		case name == "" && field.Anonymous:
			keys = append(keys, keysOf(path, field.Type)...)
		case !field.IsExported():
		case name == "":
			keys = append(keys, keysOf(path+"."+field.Name, field.Type)...)
		default:
			keys = append(keys, keysOf(path+"."+name, field.Type)...)
		}
	}
	return keys
}

// jsonType asks the encoder, since a type may write itself as another kind.
func jsonType(value reflect.Type) string {
	text, _ := json.Marshal(reflect.New(value).Interface())
	switch {
	case text[0] == '"' || value.Kind() == reflect.String:
		return "string"
	case value.Kind() == reflect.Bool:
		return "bool"
	}
	return "number"
}
