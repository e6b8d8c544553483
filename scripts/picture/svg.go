package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// The sizes of a cell and of the margin, in pixels.
const cellWidth, cellHeight, margin = 9, 20, 16

var (
	paper, ink = "#16181d", "#d8dce4"
	palette    = map[ansi.BasicColor]string{
		ansi.Red: "#ff7a7a", ansi.Green: "#7fd08c", ansi.Magenta: "#cf9bf5", ansi.Cyan: "#62cfd6",
	}
)

// Lines and bars are drawn as x, y, width and height in their cell, since fonts leave gaps.
var shapes = map[string][4]int{"─": {0, 10, cellWidth, 1}, "│": {4, 0, 1, cellHeight}, "▌": {0, 0, 4, cellHeight}}

// svg draws a terminal's screen. Every word has its own place, so any monospace font will do.
func svg(screen string, columns, rows int) string {
	cells := uv.NewScreenBuffer(columns, rows)
	uv.NewStyledString(screen).Draw(cells, cells.Bounds())
	var out strings.Builder
	width, height := columns*cellWidth+2*margin, rows*cellHeight+2*margin
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-size="15" `+
		`font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace">`+"\n", width, height)
	fmt.Fprintf(&out, `<rect width="100%%" height="100%%" rx="10" fill="%s"/>`+"\n", paper)
	for y, line := range cells.Lines {
		for x := 0; x < columns; {
			end := x + 1
			for end < columns && alike(line[x], line[end]) {
				end++
			}
			drawRun(&out, line[x:end], margin+x*cellWidth, margin+y*cellHeight)
			x = end
		}
	}
	return out.String() + "</svg>\n"
}

// alike reports whether b continues the word, the gap or the line that a begins.
func alike(a, b uv.Cell) bool {
	return b.Width == 0 || a.Style.Equal(&b.Style) && shapes[a.Content] == shapes[b.Content] &&
		(a.Content == b.Content || isLetter(a) && isLetter(b))
}

// isLetter reports whether any font has the cell's character, one cell wide.
func isLetter(c uv.Cell) bool { return len(c.Content) == 1 && c.Content != " " }

func drawRun(out *strings.Builder, run []uv.Cell, x, y int) {
	style, colour, attributes := run[0].Style, ink, ""
	if basic, ok := style.Fg.(ansi.BasicColor); ok && palette[basic] != "" {
		colour = palette[basic]
	}
	if style.Attrs&uv.AttrFaint != 0 {
		attributes = ` opacity=".6"`
	}
	rect := func(box [4]int) {
		fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"%s shape-rendering="crispEdges"/>`+"\n",
			x+box[0], y+box[1], box[2]+(len(run)-1)*cellWidth, box[3], colour, attributes)
	}
	if shape, ok := shapes[run[0].Content]; ok {
		rect(shape)
		return
	}
	if style.Attrs&uv.AttrReverse != 0 {
		rect([4]int{0, 0, cellWidth, cellHeight})
		colour = paper
	}
	if style.Attrs&uv.AttrBold != 0 {
		attributes += ` font-weight="bold"`
	}
	text := ""
	for _, c := range run {
		text += c.Content
	}
	if strings.TrimSpace(text) != "" {
		fmt.Fprintf(out, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
			x, y+15, len(run)*cellWidth, colour, attributes, html.EscapeString(text))
	}
}
