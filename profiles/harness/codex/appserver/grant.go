package appserver

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// A Pin is what an unlinked launch would give a seat, as far as Maestro itself works that out.
// An empty field is left to Codex's config.
type Pin struct {
	// Permissions names a permission profile.
	Permissions string `json:"permissions,omitempty"`
	// Sandbox is the widest mode that the seat may have, where it has no permission profile.
	Sandbox  string `json:"sandbox,omitempty"`
	Approval string `json:"approval,omitempty"`
}

// A grant is what a thread may do, as the server reports it. Its parts are compared whole, so
// that a field which a later release adds counts too.
type grant struct {
	Cwd      string
	Roots    []string `json:"runtimeWorkspaceRoots"`
	Approval any      `json:"approvalPolicy"`
	Reviewer string   `json:"approvalsReviewer"`
	Sandbox  object
	Profile  struct{ ID string } `json:"activePermissionProfile"`
}

// An openedThread is the server's reply to a start, a resume or a fork.
type openedThread struct {
	Thread threadInfo
	grant
}

// mode returns the sandbox's kind, as a config or a request spells it.
func (g grant) mode() string {
	switch g.Sandbox["type"] {
	case "readOnly":
		return "read-only"
	case "workspaceWrite":
		return "workspace-write"
	case "dangerFullAccess":
		return "danger-full-access"
	}
	return ""
}

// customProfile names the permission profile, unless it is one of Codex's own. Only such a one
// can say more than Sandbox does, such as which files may not be read.
func (g grant) customProfile() string {
	if strings.HasPrefix(g.Profile.ID, ":") {
		return ""
	}
	return g.Profile.ID
}

func (g grant) sandboxName() string {
	return cmp.Or(g.customProfile(), g.mode(), "unknown")
}

// check says how the server's own config departs from the pin.
func (p Pin) check(g grant) error {
	switch {
	case g.mode() == "" || g.Approval == nil:
		return errors.New("has a sandbox or approvals of no known kind")
	case p.Permissions != "" && g.Profile.ID != p.Permissions:
		return fmt.Errorf("has the sandbox %s, not %s", g.sandboxName(), p.Permissions)
	case p.Sandbox == "workspace-write" && (g.mode() == "danger-full-access" || g.customProfile() != ""):
		return fmt.Errorf("has the sandbox %s, not %s", g.sandboxName(), p.Sandbox)
	case p.Approval != "" && g.Approval != p.Approval:
		return fmt.Errorf("has the approval policy %v, not %s", g.Approval, p.Approval)
	}
	return nil
}

// check says how a thread's grant departs from this one.
func (g grant) check(got grant) error {
	switch {
	case got.sandboxName() != g.sandboxName():
		return fmt.Errorf("has the sandbox %s, not %s", got.sandboxName(), g.sandboxName())
	case !reflect.DeepEqual(got.Sandbox, g.Sandbox):
		return errors.New("has other writable folders or network access than the seat")
	case got.Cwd != g.Cwd || !reflect.DeepEqual(got.Roots, g.Roots):
		return errors.New("works in another folder than the seat")
	case !reflect.DeepEqual(got.Approval, g.Approval):
		return fmt.Errorf("has the approval policy %v, not %v", got.Approval, g.Approval)
	case got.Reviewer != g.Reviewer:
		return fmt.Errorf("has its approvals reviewed by %s, not %s", got.Reviewer, g.Reviewer)
	}
	return nil
}

// checkSubagent lets a subagent have less than its parent, as a reviewer does: no leave to
// write, or none to ask for more.
func (g grant) checkSubagent(got grant) error {
	if got.mode() == "read-only" && got.Sandbox["networkAccess"] == false {
		got.Sandbox = g.Sandbox
		got.Profile = g.Profile
	}
	if got.Approval == "never" {
		got.Approval = g.Approval
	}
	return g.check(got)
}
