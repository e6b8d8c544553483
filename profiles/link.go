package profiles

import (
	"maps"
	"path/filepath"
	"slices"

	"maestro/profiles/harness"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// WhyTyped says why a profile's seat in a folder cannot have a link, or is empty.
func WhyTyped(profile Profile, dirs Dirs, cwd string) string {
	linker, ok := Named(profile.Harness).(harness.Linker)
	switch {
	case profile.Typed:
		return "profile " + profile.Name + " has link: false"
	case !ok:
		return "its harness has no link"
	}
	return linker.Unlinkable(dirs[profile.Harness], cwd)
}

// WhyTyped also knows of the person's own command.
func (l Launch) WhyTyped(profile Profile) string {
	// A wrapper runs its harness in more than one way, each with flags of its own.
	if _, wraps := Named(profile.Harness).(harness.Wrapper); wraps && l.Own.Fixed {
		return "your " + Program(profile.Harness) + " command gives flags to a program that it names by its path"
	}
	return WhyTyped(profile, l.Dirs, l.Cwd)
}

// Decoder returns what reads a harness's raw events, or nil if it posts none.
func Decoder(harnessName string) link.Decoder {
	if decoder, ok := Named(harnessName).(harness.LinkDecoder); ok {
		return decoder.Decode
	}
	return nil
}

// Linkers returns the names of the harnesses that can be linked.
func Linkers() []string {
	var names []string
	for _, h := range harnesses {
		if _, ok := h.(harness.Linker); ok {
			names = append(names, h.Info().Name)
		}
	}
	return names
}

// HubLinkFiles returns the files, by path, that link an agent of the named harnesses that is
// started by hand in the room. The folders hold most of them, and nothing of the user's.
func HubLinkFiles(room slp.Room, names []string) (folders []string, files map[string][]byte) {
	files = map[string][]byte{}
	for _, name := range names {
		if linker, ok := Named(name).(harness.HubLinker); ok {
			folder, own := linker.HubLinkFiles(string(room), filepath.Join(room.HubLink(name), link.AddressFile))
			folders = append(folders, folder)
			maps.Copy(files, own)
		}
	}
	return folders, files
}

// MayAsk reports whether a profile's seat can come to ask for an approval.
func MayAsk(profile Profile) bool {
	h := Named(profile.Harness)
	return h == nil || !slices.Contains(h.Info().NeverAsks, profile.Permission)
}
