package show

import (
	"cmp"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

var stateColours = map[slp.SeatState]Colour{slp.Starting: Yellow, slp.NeedsHuman: Red, slp.Ready: Green, slp.Gone: Dim}

// A seatRow is one line of the seat table. Its cells are ASCII, so their lengths are their widths.
type seatRow [6]string

const stateColumn = 1

func seatRowOf(role api.RoleView) seatRow {
	state := string(role.State)
	if role.State == slp.Ready && role.Activity != "" && role.Activity != slp.ActivityUnknown {
		state += ", " + string(role.Activity)
	}
	holds := cmp.Or(string(role.Holds), "-")
	profile := role.Profile + " (" + role.Harness + ")"
	pane := cmp.Or(string(role.PaneID), "-")
	return seatRow{string(role.Name), state, holds, profile, pane, role.AgentName}
}

// seats prints the seat table.
func (p *Page) seats(roles []api.RoleView) {
	heading := seatRow{"seat", "state", "holds", "profile", "pane", "name in Herdr"}
	rows := make([]seatRow, len(roles))
	for i, role := range roles {
		rows[i] = seatRowOf(role)
	}
	widths := columnWidths(append(rows, heading))

	painted := heading
	for column, cell := range heading {
		painted[column] = p.Paint(Dim, cell)
	}
	p.seatLine(heading, painted, widths)
	for i, row := range rows {
		painted = row
		painted[stateColumn] = p.Paint(stateColours[roles[i].State], row[stateColumn])
		p.seatLine(row, painted, widths)
	}
	p.deliveries(roles)
}

// columnWidths gives the last column no width, so that no line ends in spaces.
func columnWidths(rows []seatRow) (widths [len(seatRow{})]int) {
	for _, row := range rows {
		for column, cell := range row[:len(row)-1] {
			widths[column] = max(widths[column], len(cell))
		}
	}
	return widths
}

// seatLine prints the painted cells. It pads by the plain ones, since colours take no room.
func (p *Page) seatLine(plain, painted seatRow, widths [len(seatRow{})]int) {
	for column, cell := range painted {
		padding := max(widths[column]-len(plain[column]), 0)
		p.WriteString("  " + cell + strings.Repeat(" ", padding))
	}
	p.WriteString("\n")
}

// deliveries tells the human what keeps a seat from its link, or from working. A seat can mend neither.
func (p *Page) deliveries(roles []api.RoleView) {
	if p.InSeat {
		return
	}
	for _, role := range roles {
		if role.WhyTyped != "" {
			p.Printf("  %s is typed to: %s\n", role.Name, role.WhyTyped)
		}
		if !role.LimitLifts.IsZero() {
			p.Printf("  %s is rate-limited until %s\n", role.Name, stamp(role.LimitLifts))
		}
	}
}
