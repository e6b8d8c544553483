package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type object = map[string]any

// content is a message's body on either wire: a string, or a list of blocks.
type content []block

type block struct {
	Type, Text string
	Input      struct{ Command string }
	Content    content
	IsError    bool `json:"is_error"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		texts = append(texts, b.Text)
	}
	return strings.Join(texts, "\n")
}

// finish gives the latest command its result.
func (r *Request) finish(output string, exit int) {
	if n := len(r.Steps); n > 0 {
		r.Steps[n-1].Output, r.Steps[n-1].Exit = strings.TrimSpace(output), exit
	}
}

// event writes one server-sent event.
func event(w http.ResponseWriter, name string, data object) {
	w.Header().Set("Content-Type", "text/event-stream")
	data["type"] = name
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encode(data))
}

func encode(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}
