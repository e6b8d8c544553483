package herdr

import "errors"

// Refused reports whether err is Herdr's considered no, such as "no such pane". Any other
// failure says nothing about the subject of the call.
func Refused(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code != "server_unavailable" && refusal.Code != "timeout" && refusal.Code != "internal_error"
}
