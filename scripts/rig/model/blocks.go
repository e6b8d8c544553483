package model

import (
	"encoding/json"
	"slices"
	"strings"
)

// Blocks splits the request into the pieces that a prompt cache holds, in the order in which a
// model reads them. Other conversations can share the leading ones: the tools, and each block of
// the system prompt.
func (r *Request) Blocks() (leading, conversation []string) {
	if r.Harness == "codex" {
		return codexBlocks(r.Raw)
	}
	return claudeBlocks(r.Raw)
}

func claudeBlocks(raw []byte) (leading, conversation []string) {
	var body struct {
		Tools, System []object
		Messages      []struct{ Content any }
	}
	_ = json.Unmarshal(raw, &body) // the wire has read it before

	// A deferred tool is read only once a search has found it.
	var tools string
	deferred := map[any]string{}
	for _, tool := range body.Tools {
		if tool["defer_loading"] == true {
			deferred[tool["name"]] = read(tool)
		} else {
			tools += read(tool)
		}
	}
	leading = []string{tools}
	for _, block := range body.System {
		leading = append(leading, read(block))
	}
	leading = slices.DeleteFunc(leading, func(text string) bool { return strings.Contains(text, "billing-header") })

	for _, message := range body.Messages {
		for _, block := range objects(message.Content) {
			text := read(block)
			for _, part := range objects(block["content"]) {
				text += deferred[part["tool_name"]]
			}
			conversation = append(conversation, text)
		}
	}
	return leading, conversation
}

func codexBlocks(raw []byte) (leading, conversation []string) {
	var body struct {
		Instructions string
		Tools, Input []object
	}
	_ = json.Unmarshal(raw, &body) // the wire has read it before
	leading = []string{Plain(body.Tools), body.Instructions}
	for _, item := range body.Input {
		delete(item, "id")
		if len(conversation) == 0 && item["role"] != "user" {
			leading = append(leading, read(item))
		} else {
			conversation = append(conversation, read(item))
		}
	}
	return leading, conversation
}

// objects returns a message's content as blocks.
func objects(content any) (blocks []object) {
	if text, ok := content.(string); ok {
		return []object{{"type": "text", "text": text}}
	}
	list, _ := content.([]any)
	for _, block := range list {
		blocks = append(blocks, block.(object))
	}
	return blocks
}

// read returns a block without the cache mark, which moves from request to request.
func read(block object) string {
	delete(block, "cache_control")
	return Plain(block)
}

// Plain returns a value as JSON with no more escapes than a harness writes.
func Plain(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return text.String()
}
