package slp

// A Need is something that only the human can resolve.
type Need struct {
	Seat   Actor    `json:"seat"`
	WorkID Optional `json:"workId"`
	Reason string   `json:"reason"`
	PaneID Optional `json:"paneId"`
	// Command resolves it, if one does. Otherwise the pane is the place to go.
	Command Optional `json:"command"`
	// LastLines is what the pane shows now. It is never stored.
	LastLines []string `json:"lastLines,omitempty"`
}
