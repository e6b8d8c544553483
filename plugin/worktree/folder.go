// Package worktree gives a Peer a git worktree of its own, and merges its work into the team's folder.
//
// Start with Folder, the team's folder, and Tree, one Peer's worktree. With --branch the team's folder
// is a worktree too, a Branch, to which the Lead's work is committed. Git does the reading and the
// merging, as the person configured it, but with an index and an object folder of Maestro's. So
// nothing that is uncommitted reaches the repository. A snapshot is a git tree in that object folder.
//
// A Peer's item goes through tree.go, take.go, return.go and merge.go, and the Lead's on a branch
// through lead.go and commit.go. capture.go reads a folder; fill.go and install.go write one.
// keep.go is the stop, and private.go says which worktrees must outlive it.
package worktree

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// A Folder is the team's folder: what worktrees are made to match, and returns are merged into.
type Folder struct {
	Path      string   // it may lie below the root of its checkout
	CommonDir string   // as recorded at the team's start; empty outside git
	Home      string   // holds the team's worktrees and snapshots
	Env       []string // see git.Environment; this process's if empty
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
	git.Runner            // reads the repository's objects and the snapshots, and writes only to the snapshots
	plain      git.Runner // sees only the repository
	top        string     // the root of the checkout
	prefix     string     // the folder's path below top
	gitDir     string     // where the checkout's index and HEAD are
	settings   []setting
	temp       string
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
	person := git.New(path, f.Env)
	out, err := person.WithoutPathBelow(path, f.Home).Run("rev-parse", "--show-object-format", "--show-cdup", "--absolute-git-dir")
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
	r.plain = person.WithoutPathBelow(path, f.Home).WithEnv("GIT_DIR=" + gitDir)
	r.plain.Dir = r.top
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
	r.Runner = r.In(r.top, filepath.Join(r.temp, "no-index"))
	return r, err
}

func (r *repo) close() { os.RemoveAll(r.temp) }

// useStore makes the store if it is missing, and points git at it.
func (r *repo) useStore(format string) error {
	defer lock(r.store())()
	if !files.Exists(r.store("tmp")) {
		if _, err := git.Check(r.Env); err != nil {
			return err
		}
		if err := os.MkdirAll(r.store(), 0o700); err != nil {
			return err
		}
		if err := r.storeOnly().Do("init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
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
	r.Runner = r.plain.
		WithEnv("GIT_OBJECT_DIRECTORY="+r.store("objects")).
		Borrowing(borrowed...).
		WithConfig("lfs.storage="+r.store("lfs"), "core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false",
			"core.untrackedCache=false", "core.ignoreStat=false", "core.safecrlf=false", "core.bigFileThreshold=1024g")
	return nil
}

// storeOnly sees the snapshots' objects, and none of the repository's.
func (r *repo) storeOnly() git.Runner {
	g := r.plain.WithEnv("GIT_DIR=" + r.store())
	g.Dir = r.store()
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
