package slp

import (
	"errors"
	"fmt"
)

// A Code names a kind of failure. Codes are public: scripts and agents rely on them.
type Code string

// The codes, in the order in which an operation checks for them.
const (
	Cutover         Code = "SLP_V2_CUTOVER"
	StallRetired    Code = "STALL_RETIRED"
	InvalidArgument Code = "INVALID_ARGUMENT"

	RoleUnproven Code = "ROLE_UNPROVEN"

	NotFound      Code = "NOT_FOUND"
	AmbiguousWork Code = "AMBIGUOUS_WORK"
	NoActiveTeam  Code = "NO_ACTIVE_TEAM"

	RoleForbidden Code = "ROLE_FORBIDDEN"

	StopInProgress       Code = "TEAM_STOP_IN_PROGRESS"
	TeamRunning          Code = "TEAM_RUNNING"
	TeamPaused           Code = "TEAM_PAUSED"
	TeamUnfinished       Code = "TEAM_UNFINISHED"
	InvalidState         Code = "INVALID_STATE"
	ReworkRequired       Code = "REWORK_REQUIRED"
	ReworkAlreadyGranted Code = "REWORK_ALREADY_GRANTED"
	UnreadNote           Code = "UNREAD_NOTE"
	PeerProfileMismatch  Code = "PEER_PROFILE_MISMATCH"

	PackMissing      Code = "SLP_PACK_MISSING"
	InvalidPack      Code = "INVALID_SLP_PACK"
	InvalidConfig    Code = "INVALID_CONFIG"
	ProfileNotFound  Code = "PROFILE_NOT_FOUND"
	InvalidProfile   Code = "INVALID_PROFILE"
	HarnessNotFound  Code = "HARNESS_NOT_FOUND"
	HerdrUnavailable Code = "HERDR_UNAVAILABLE"

	SeatNotReady      Code = "SEAT_NOT_READY"
	RuntimePaneFailed Code = "RUNTIME_PANE_FAILED"
	StopIncomplete    Code = "TEAM_STOP_INCOMPLETE"
	TalkRefused       Code = "TALK_REFUSED"
	WorktreeFailed    Code = "WORKTREE_FAILED"
	ApplyConflict     Code = "APPLY_CONFLICT"
	CheckFailed       Code = "CHECK_FAILED"
	InstallFailed     Code = "INSTALL_FAILED"

	PluginUnavailable Code = "PLUGIN_UNAVAILABLE"
	StoreMissing      Code = "STORE_MISSING"
	StoreTooNew       Code = "STORE_TOO_NEW"
	StoreFailed       Code = "STORE_FAILED"
	Internal          Code = "INTERNAL"
)

// An Error is a refusal or a fault, with the command that helps.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Checks holds all of doctor's results, when one has failed.
	Checks any `json:"checks,omitempty"`
	// CheckDue tells the command to run the team's check, and send its return again.
	CheckDue *CheckOrder `json:"checkDue,omitempty"`
}

// DefaultHint is the hint of an error that has no better one.
const DefaultHint = "maestro doctor"

// Errorf returns a coded error. Follow it with Hintf.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Hint: DefaultHint}
}

// Hintf says what helps.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// AsError returns the coded error in err, or err as an Internal one. It returns nil for nil.
func AsError(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok || err == nil {
		return coded
	}
	return Errorf(Internal, "%v", err)
}

// Is reports whether err has the code.
func Is(err error, code Code) bool { return err != nil && AsError(err).Code == code }
