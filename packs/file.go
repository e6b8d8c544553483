package packs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"maestro/runtime/slp"
)

// A File is one of the owner's files, with the code under which its faults are reported.
type File struct {
	Path string
	Code slp.Code
}

// Errorf reports a fault on a line of the file.
func (f File) Errorf(line int, format string, args ...any) *slp.Error {
	return slp.Errorf(f.Code, "%s:%d: %s", f.Path, line, fmt.Sprintf(format, args...)).
		Hintf("edit line %d of %s", line, f.Path)
}

// Read returns the file's bytes, or just enough of them for Text to refuse a file that is too large.
func (f File) Read() (b []byte, found bool, err error) {
	// Without O_NONBLOCK, a FIFO in the file's place would hang the caller.
	file, err := os.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil, false, f.misnamed()
	}
	if err != nil {
		return nil, true, f.unreadable(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, true, f.unreadable(err)
	}
	if !info.Mode().IsRegular() {
		return nil, true, f.unreadable(fmt.Errorf("%s is not a regular file", f.Path))
	}
	b, err = io.ReadAll(io.LimitReader(file, slp.MaxOwnerFile+1))
	if err != nil {
		return nil, true, f.unreadable(err)
	}
	return b, true, nil
}

func (f File) unreadable(cause error) error {
	return slp.Errorf(f.Code, "%v", cause).Hintf("make %s a text file that you can read", f.Path)
}

// misnamed refuses to pass over what was meant to be the file, such as config.yml or a dead link.
func (f File) misnamed() error {
	dir, name := filepath.Split(f.Path)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		if entry.Name() == name {
			return slp.Errorf(f.Code, "%s is a link to nothing", f.Path).Hintf("mend or remove the link")
		}
		meant := strings.TrimSuffix(entry.Name(), ".txt")
		meant = strings.Replace(meant, ".yml", ".yaml", 1)
		if strings.EqualFold(meant, name) {
			return slp.Errorf(f.Code, "%s is read only under the name %s", dir+entry.Name(), name).Hintf("rename it")
		}
	}
	return nil
}

// Text returns b as text with plain line ends and no byte order mark.
func (f File) Text(b []byte) (string, error) {
	if len(b) > slp.MaxOwnerFile {
		return "", slp.Errorf(f.Code, "%s is larger than %d KiB", f.Path, slp.MaxOwnerFile>>10).Hintf("shorten %s", f.Path)
	}
	text := strings.TrimPrefix(string(b), "\ufeff")
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return "", f.Errorf(i+1, "the text is not UTF-8").Hintf("save %s as UTF-8", f.Path)
		}
		if strings.ContainsFunc(line, isControl) {
			return "", f.Errorf(i+1, "the line holds a control character").Hintf("save %s as plain UTF-8 text", f.Path)
		}
	}
	return text, nil
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
