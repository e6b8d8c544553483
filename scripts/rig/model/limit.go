package model

import (
	"net/http"
	"strconv"
	"time"
)

// LimitLiftsHeader holds the Unix time at which a usage limit lifts.
const LimitLiftsHeader = "Anthropic-Ratelimit-Unified-5h-Reset"

// Limit replies as a subscription does whose five-hour window is used up.
func Limit(lifts time.Time) Reply {
	at := strconv.FormatInt(lifts.Unix(), 10)
	return Reply{Status: http.StatusTooManyRequests, Header: map[string]string{
		"X-Should-Retry":                                   "false",
		"Anthropic-Ratelimit-Unified-Status":               "rejected",
		"Anthropic-Ratelimit-Unified-Reset":                at,
		"Anthropic-Ratelimit-Unified-Representative-Claim": "five_hour",
		"Anthropic-Ratelimit-Unified-5h-Status":            "rejected",
		"Anthropic-Ratelimit-Unified-5h-Utilization":       "1.0",
		LimitLiftsHeader:                                   at,
	}}
}

// CodexLimit is Limit for Codex.
func CodexLimit(lifts time.Time) Reply {
	return Reply{Status: http.StatusTooManyRequests, ErrorType: "usage_limit_reached", Header: map[string]string{
		"X-Codex-Primary-Used-Percent":   "100",
		"X-Codex-Primary-Window-Minutes": "300",
		"X-Codex-Primary-Reset-At":       strconv.FormatInt(lifts.Unix(), 10),
	}}
}
