package supervisor

import (
	"time"

	"maestro/plugin/worktree"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// Git can take minutes, so it runs beside the loop, which looks again until it has ended.

// A gitJob's results may be read once done is closed.
type gitJob struct {
	done chan struct{}
	kept []string
	err  error
}

// offLoop starts work unless a job of that name runs. It returns the job once it has ended, and nil before.
func (k *keeper) offLoop(name string, work func(*gitJob)) *gitJob {
	job := k.gitJobs[name]
	if job == nil {
		job = &gitJob{done: make(chan struct{})}
		k.gitJobs[name] = job
		go func() {
			defer close(job.done)
			work(job)
		}()
	}
	select {
	case <-job.done:
		delete(k.gitJobs, name)
		return job
	default:
		k.callAgain(20 * time.Millisecond)
		return nil
	}
}

// makeBranch makes the worktree of the team's branch, if that is missing, and reports whether it is there.
func (k *keeper) makeBranch(g *slp.Generation, seat *slp.Seat) (ready bool, err error) {
	if g.Branch.Name == "" || seat.Name == slp.Runtime {
		return true, nil
	}
	// The Team Supervisor's pane opens first.
	if seat.Name != slp.Supervisor && k.gitJobs["branch for "+string(slp.Supervisor)] != nil {
		return false, nil
	}
	name := "branch for " + string(seat.Name)
	branch := worktree.Of(g).OnBranch()
	if k.gitJobs[name] == nil && branch.Made() {
		return true, nil
	}
	job := k.offLoop(name, func(job *gitJob) {
		defer branch.Lock()()
		job.err = branch.Make()
	})
	if job == nil {
		return false, nil
	}
	return job.err == nil, job.err
}

// mendTree brings back a seat's worktree if it was deleted, and reports whether its pane can open.
func (k *keeper) mendTree(g *slp.Generation, seat *slp.Seat) (ready bool, err error) {
	ready, err = k.makeBranch(g, seat)
	if !ready {
		return false, err
	}
	tree := worktree.Of(g).Tree(seat.Name)
	if seat.Worktree == "" || k.gitJobs[string(seat.Name)] == nil && files.Exists(seat.Worktree) && !tree.Deleted() {
		return true, nil
	}
	job := k.offLoop(string(seat.Name), func(job *gitJob) {
		defer tree.Lock()()
		job.err = tree.Mend()
	})
	if job == nil {
		return false, nil
	}
	return job.err == nil, job.err
}

// stopJob names the gitJob that takes the last snapshots.
const stopJob = "stop"

// stopTrees has the last snapshots taken. Once they are, it returns how to get unfinished work back.
func (k *keeper) stopTrees(view *slp.Team) (kept []string, done bool) {
	folder := worktree.Of(view.Generation)
	unfinished := map[slp.Actor]slp.WorkID{}
	for _, item := range view.Items {
		if item.Worktree != "" && item.State != slp.Done && unfinished[item.AssignedTo] == 0 {
			unfinished[item.AssignedTo] = item.ID
		}
	}
	// Without the project store nobody knows what is finished.
	for _, seat := range view.Seats {
		if seat.Worktree != "" && (k.team.Fault() != nil || view.Card == 0) && unfinished[seat.Name] == 0 {
			unfinished[seat.Name] = worktree.UnknownItem
		}
	}
	if k.gitJobs[stopJob] == nil && len(unfinished) == 0 && folder.DropIfUnused() {
		return nil, true
	}
	now := k.env.Now()
	job := k.offLoop(stopJob, func(job *gitJob) { job.kept = folder.Stop(unfinished, now) })
	if job == nil {
		return nil, false
	}
	return job.kept, true
}
