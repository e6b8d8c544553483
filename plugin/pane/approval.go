package pane

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// needApproval is the kind of the need that the view makes of an approval. Its Key is the digest.
const needApproval slp.NeedKind = "approval"

// narrowest is the least width in which a request is drawn uncut.
const narrowest = 20

// withApprovals returns a team's needs with each approval in the place of its seat's dialog.
// So it stands there at once, and not only after dialog_after.
func withApprovals(team api.BoardTeam) []slp.Need {
	needs := slices.Clone(team.NeedsHuman)
	for _, approval := range team.Approvals {
		needs = slices.DeleteFunc(needs, func(n slp.Need) bool { return n.Kind == slp.NeedStuck && n.Seat == approval.Seat })
		seat := seatNamed(&team, approval.Seat)
		needs = append(needs, slp.Need{
			Kind: needApproval, Key: approval.Digest, Seat: approval.Seat, WorkID: seat.Holds, PaneID: seat.PaneID,
			Reason: asking(approval) + ": " + oneLine(approval.Request),
		})
	}
	return needs
}

func asking(approval api.Approval) string {
	switch approval.Kind {
	case link.Command:
		return "asks to run"
	case link.Edit:
		return "asks to edit"
	}
	return "asks to use a tool"
}

func (m *model) openApproval(at target, digest string) tea.Cmd {
	for _, approval := range m.teamNamed(at.team).Approvals {
		if approval.Digest == digest {
			title := m.needTitle(at.team, *m.needAt(at)) + " " + asking(approval)
			m.page = &page{target: at, kind: approvalPage, title: title, approval: approval, openedAt: m.now()}
		}
	}
	return nil
}

// approve answers the request on the page, and no other.
func (m *model) approve(allow bool) tea.Cmd {
	p := m.page
	switch {
	case p.sending, m.needAt(p.target) == nil:
		return nil
	case allow && p.approval.RefuseOnly:
		m.remark = "Only its pane can approve this."
		return nil
	case m.now().Sub(p.openedAt) < glance: // as when a word is typed into the wrong pane
		m.remark = "Read it first, then press again."
		return nil
	case allow && !p.seenWhole:
		m.remark = "Read to its end first."
		return nil
	}
	done := "Refused."
	if allow {
		done = "Approved."
	}
	return m.send(p, &api.ApproveRequest{Team: p.team, Digest: p.approval.Digest, Allow: allow}, done)
}

// requestLines draws all of a request. The margin tells a new line (│) from one that is only
// continued (┆), and no text of the request can imitate that.
func (m *model) requestLines(approval api.Approval) []string {
	lines := []string{""}
	for line := range strings.SplitSeq(approval.Request, "\n") {
		for i, part := range m.chop(spelled(line), "    ") {
			mark := "│ "
			if i > 0 {
				mark = "┆ "
			}
			lines = append(lines, margin+paint(cyan, mark)+part[4:])
		}
	}
	lines = append(lines, "")
	label := map[link.ApprovalKind]string{link.Command: "in: ", link.Edit: "file: ", link.ToolCall: "tool: "}[approval.Kind]
	if approval.Subject != "" {
		lines = append(lines, m.chop(label+spelled(approval.Subject), margin)...)
	}
	if approval.Reason != "" {
		lines = append(lines, styled(m.wrap("its reason: "+spelled(approval.Reason), margin), faint)...)
	}
	return lines
}

// spelled is stricter than inert: it spells out every character that cannot be seen or told
// from a space, since in a command each of them counts.
func spelled(line string) string {
	var out strings.Builder
	for _, r := range line {
		hidden := unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		switch {
		case r == '\t':
			out.WriteString("⇥   ")
		case unicode.IsPrint(r) && !hidden:
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
