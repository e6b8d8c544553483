package main

import (
	"fmt"
	"strconv"
	"time"
)

// A report prints tables, and counts their verdicts.
type report struct {
	quick                 bool
	met, missed, unjudged int
	// excuse says why the present table's figures prove nothing.
	excuse string
}

// table begins a table, under a paragraph that says how it is measured.
func (r *report) table(method string, args ...any) {
	if r.excuse = ""; r.quick {
		r.excuse = "quick run"
	}
	fmt.Printf("\n"+method+"\n\n", args...)
	fmt.Println("| What | Measured | Beside | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|")
}

// lacks stands in place of a table that cannot be measured here.
func (r *report) lacks(what string) {
	r.unjudged++
	fmt.Printf("\n**Not measured:** this needs %s.\n", what)
}

// row prints a figure. One with no target is there to explain the others.
func (r *report) row(what, measured, beside, ratio, target string, met bool) {
	var verdict string
	switch {
	case target == "":
	case r.excuse != "":
		verdict = "not judged: " + r.excuse
		r.unjudged++
	case met:
		verdict = "yes"
		r.met++
	default:
		verdict = "**no**"
		r.missed++
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", what, measured, beside, ratio, target, verdict)
}

// ratio prints a time that may be at most limit times another. A limit of 0 is no target.
func (r *report) ratio(what string, measured, beside time.Duration, limit float64) {
	ratio, target := float64(measured)/float64(beside), ""
	if limit > 0 {
		target = fmt.Sprintf("at most %g times", limit)
	}
	r.row(what, ms(measured), ms(beside), fmt.Sprintf("%.2f", ratio), target, ratio <= limit)
}

// atMost prints a figure whose limit is absolute.
func (r *report) atMost(what string, measured, limit float64, unit string) {
	r.row(what, number(measured)+unit, "", "", fmt.Sprintf("at most %g%s", limit, unit), measured <= limit)
}

// figure prints a figure that has no target.
func (r *report) figure(what, measured string) { r.row(what, measured, "", "", "", false) }

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func ms(d time.Duration) string { return number(millis(d)) + " ms" }

func number(n float64) string {
	if n >= 100 || n == float64(int(n)) {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strconv.FormatFloat(n, 'f', 2, 64)
}
