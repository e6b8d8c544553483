package pane

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// columnGap is what stands between two cells.
const columnGap = "  "

// A table aligns the cells of its rows.
type table struct {
	// Column flex takes the width that is left. If that is less than flexNeeds, the spare columns
	// go, in order, and after them the first column shrinks.
	flex, flexNeeds int
	spare           []int

	cells   [][]string
	targets []target
}

func (t *table) add(at target, cells ...string) {
	t.cells = append(t.cells, cells)
	t.targets = append(t.targets, at)
}

func (t *table) rows(room int) []row {
	if len(t.cells) == 0 {
		return nil
	}
	widths := t.widths(room)
	var rows []row
	for n, line := range t.cells {
		var parts []string
		for i, text := range line {
			if widths[i] > 0 {
				parts = append(parts, cell(text, widths[i]))
			}
		}
		rows = append(rows, row{strings.Join(parts, columnGap), t.targets[n]})
	}
	return rows
}

func (t *table) widths(room int) []int {
	const leastFirst, leastFlex = 6, 6
	widths := make([]int, len(t.cells[0]))
	for _, line := range t.cells {
		for i, text := range line {
			widths[i] = max(widths[i], width(text))
		}
	}
	widths[t.flex] = 0
	for _, column := range t.spare {
		if leftOver(room, widths) < t.flexNeeds {
			widths[column] = 0
		}
	}
	left := leftOver(room, widths)
	if left < 0 {
		widths[0] = max(widths[0]+left+len(columnGap), leastFirst)
	} else if left >= leastFlex {
		widths[t.flex] = left
	}
	return widths
}

func leftOver(room int, widths []int) int {
	for _, w := range widths {
		if w > 0 {
			room -= w + len(columnGap)
		}
	}
	return room
}

// cell cuts or pads text to a width.
func cell(text string, size int) string {
	text = ansi.Truncate(text, size, "…")
	return text + strings.Repeat(" ", max(size-width(text), 0))
}
