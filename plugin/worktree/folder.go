// Package worktree gives a Peer a git worktree of its own, and merges its work into the team's folder.
//
// Start with Folder, the team's folder, and Tree, one Peer's worktree. With --branch the team's folder
// is a worktree too, a Branch, to which the Lead's work is committed. Git does the reading and the
// merging, as the person configured it, but with an index and an object folder of Maestro's. So
// nothing that is uncommitted reaches the repository. A snapshot is a git tree in that object folder.
package worktree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// A Folder is the team's folder: what worktrees are made to match, and returns are merged into.
type Folder struct {
	Path      string   // it may lie below the root of its checkout
	CommonDir string   // as recorded at the team's start; empty outside git
	Home      string   // holds the team's worktrees and snapshots
	Env       []string // see Environment; this process's if empty
	OldRefs   string   // the prefix of the refs that 0.1.0 made for the team

	// With a Branch, Path lies in that branch's worktree, and Project is the person's own folder.
	Branch  slp.Branch
	Project string
	Setup   string // the command that prepares a new worktree
}

// Root holds every team's Home. It lies outside the Hub room, whose instructions a harness would load from above.
func Root() string {
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		state = filepath.Join(os.Getenv("HOME"), ".local", "state")
	}
	return filepath.Join(state, "maestro", "worktrees")
}

// Of returns a generation's folder.
func Of(g *slp.Generation) Folder {
	return Folder{
		Path: g.Folder(), CommonDir: g.CommonDir, Home: g.Worktrees, Env: g.GitEnv,
		OldRefs: fmt.Sprintf("%s%s/g%d/", oldRefs, g.ID, g.Number),
		Branch:  g.Branch, Project: g.Project, Setup: g.Config.Project.Setup,
	}
}

func (f Folder) repairCommand() string { return slp.StartCommand(f.checkout().Path, f.Branch.Name) }

// store names a file among the snapshots. Their folder is a bare repository, so that git can show them.
func (f Folder) store(names ...string) string {
	return filepath.Join(f.Home, "snapshots", filepath.Join(names...))
}

// locks holds a mutex for each folder and worktree, by path. Only the plugin process runs this package.
var locks sync.Map

func mutexOf(path string) *sync.RWMutex {
	stored, _ := locks.LoadOrStore(path, new(sync.RWMutex))
	return stored.(*sync.RWMutex)
}

func lock(path string) (unlock func()) {
	mutex := mutexOf(path)
	mutex.Lock()
	return mutex.Unlock
}

// A repo is a Folder that has been found and checked, for the length of one call.
type repo struct {
	Folder
	git             // reads the repository's objects and the snapshots, and writes only to the snapshots
	plain    git    // sees only the repository
	top      string // the root of the checkout
	prefix   string // the folder's path below top
	gitDir   string // where the checkout's index and HEAD are
	settings []setting
	temp     string
}

// open refuses a folder that a planted .git leads away from its repository. The caller closes the repo.
func (f Folder) open() (*repo, error) {
	if f.CommonDir == "" {
		return nil, slp.Errorf(slp.WorktreeFailed, "%s was not in a git repository when the team started, or is a folder of which that tracks nothing", f.Path).
			Hintf("add the work without --worktree")
	}
	path, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return nil, err
	}
	person := newGit(path, f.Env)
	out, err := person.withoutPathBelow(path, f.Home).run("rev-parse", "--show-object-format", "--show-cdup", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	format, out, _ := strings.Cut(out, "\n")
	up, gitDir, _ := strings.Cut(out, "\n")
	if gitDir != f.CommonDir && filepath.Dir(gitDir) != filepath.Join(f.CommonDir, "worktrees") {
		return nil, fmt.Errorf("%s no longer belongs to the repository %s", path, f.CommonDir)
	}
	r := &repo{Folder: f, top: filepath.Join(path, up), gitDir: gitDir}
	r.prefix, err = filepath.Rel(r.top, path)
	if err != nil {
		return nil, err
	}
	r.plain = person.withoutPathBelow(path, f.Home).withEnv("GIT_DIR=" + gitDir)
	r.plain.dir = r.top
	r.settings, err = readSettings(r.plain)
	if err != nil {
		return nil, err
	}
	if err := r.checkDrivers(person); err != nil {
		return nil, err
	}
	if err := r.useStore(format); err != nil {
		return nil, err
	}
	r.temp, err = os.MkdirTemp(f.store("tmp"), "")
	r.git = r.in(r.top, filepath.Join(r.temp, "no-index"))
	return r, err
}

func (r *repo) close() { os.RemoveAll(r.temp) }

// useStore makes the store if it is missing, and points git at it.
func (r *repo) useStore(format string) error {
	defer lock(r.store())()
	if !files.Exists(r.store("tmp")) {
		if _, err := CheckGit(r.plain.env); err != nil {
			return err
		}
		if err := os.MkdirAll(r.store(), 0o700); err != nil {
			return err
		}
		if err := r.storeOnly().do("init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
			return err
		}
		// The store lies in the checkout if that is the person's whole home.
		if err := os.WriteFile(r.store(".gitignore"), []byte("*\n"), 0o600); err != nil {
			return err
		}
		if err := os.Mkdir(r.store("tmp"), 0o700); err != nil {
			return err
		}
	}
	borrowed := []string{filepath.Join(r.CommonDir, "objects")}
	for _, archive := range archives(filepath.Dir(r.Home)) {
		borrowed = append(borrowed, archive.store("objects"))
	}
	lfs, err := r.borrowLFS()
	if err != nil {
		return err
	}
	borrowed = append(borrowed, lfs)
	for i, dir := range borrowed {
		borrowed[i] = alternate(dir)
	}
	r.git = r.plain.
		withEnv("GIT_OBJECT_DIRECTORY="+r.store("objects"), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strings.Join(borrowed, ":")).
		withConfig("lfs.storage="+r.store("lfs"), "core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false",
			"core.untrackedCache=false", "core.ignoreStat=false", "core.safecrlf=false", "core.bigFileThreshold=1024g")
	return nil
}

// alternate writes a path for git's list of object folders, which colons separate.
func alternate(dir string) string {
	if !strings.Contains(dir, ":") {
		return dir
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
}

// borrowing has git read one more object folder.
func (g git) borrowing(objects string) git {
	const name = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
	return g.withEnv(name + "=" + g.getenv(name) + ":" + alternate(objects))
}

// storeOnly sees the snapshots' objects, and none of the repository's.
func (r *repo) storeOnly() git {
	g := r.plain.withEnv("GIT_DIR=" + r.store())
	g.dir = r.store()
	return g
}

// failed gives its code and hint to an error that has none.
func failed(err error, doing, hint string) error {
	if _, coded := errors.AsType[*slp.Error](err); coded || err == nil {
		return err
	}
	return slp.Errorf(slp.WorktreeFailed, "cannot %s: %v", doing, err).Hintf("%s", hint)
}

func readJSON(path string, value any) (found bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return files.Write(path, data, 0o600)
}

// CommonDir returns the git directory that all worktrees of the project's repository share, or ""
// outside git. A folder of which its repository tracks nothing is outside git, unless it is the root.
func CommonDir(project string, env []string) (string, error) {
	g := newGit(project, env).withoutPathBelow(project)
	out, err := g.run("rev-parse", "--is-inside-work-tree", "--show-cdup", "--path-format=absolute", "--git-common-dir")
	// Git has one exit code for a folder outside any repository and for a repository that it cannot read.
	if err != nil && !errors.Is(err, exec.ErrNotFound) && !strings.Contains(err.Error(), "not a git repository") {
		return "", failed(err, "tell whether "+project+" is in git", "git -C "+slp.ShellQuote(project)+" status")
	}
	out, inGit := strings.CutPrefix(out, "true\n")
	if !inGit {
		return "", nil
	}
	up, dir, _ := strings.Cut(out, "\n")
	if up != "" {
		tracked, err := g.run("ls-files")
		if err != nil || tracked == "" {
			return "", err
		}
	}
	return filepath.EvalSymlinks(dir)
}

// Exclude adds a line to the repository's info/exclude, unless it is there.
func Exclude(commonDir, pattern string) error {
	name := filepath.Join(commonDir, "info", "exclude")
	old, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(strings.TrimPrefix(string(old), "\ufeff")) {
		if strings.TrimRight(line, "\r\n") == pattern {
			return nil
		}
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		pattern = "\n" + pattern
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(pattern + "\n")
	return errors.Join(err, file.Close())
}
