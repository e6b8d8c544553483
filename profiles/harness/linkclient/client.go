// Package linkclient is the harness's end of a link, for Go programs. A long-lived one opens a
// Stream. A hook, which lives for one event, uses the Client alone.
package linkclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"maestro/runtime/link"
)

// ErrRefused is returned for a request that can never succeed, such as one that is too long.
var ErrRefused = errors.New("the plugin process refuses the request")

// A Client reaches one link. It repeats each request until that succeeds or its context ends.
type Client struct {
	sender link.Sender
	socket string
	file   string
	http   *http.Client
}

// New reads a launch's address file. pane is Herdr's id for the pane, which only the Hub's key needs.
func New(addressFile, pane string) (*Client, error) {
	data, err := os.ReadFile(addressFile)
	if err != nil {
		return nil, err
	}
	var address link.Address
	if err := json.Unmarshal(data, &address); err != nil {
		return nil, fmt.Errorf("%s: %w", addressFile, err)
	}
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address.Socket)
	}}
	return &Client{
		sender: link.Sender{Key: address.Key, Pane: pane},
		socket: address.Socket,
		file:   addressFile,
		http:   &http.Client{Transport: transport, Timeout: link.PollTime + link.SilentAfter},
	}, nil
}

// Socket returns the path at which the plugin process serves links.
func (c *Client) Socket() string { return c.socket }

// AddressFile returns the file that the client was made from.
func (c *Client) AddressFile() string { return c.file }

// Post reports events outside any stream.
func (c *Client) Post(ctx context.Context, events ...link.Event) error {
	return c.call(ctx, link.PathEvents, link.Batch{Sender: c.sender, Events: events}, &struct{}{})
}

// Await waits on an approval that has been posted. It returns nil if the pane answers first.
func (c *Client) Await(ctx context.Context, approval string) (*link.Answer, error) {
	for {
		var verdict link.Verdict
		err := c.call(ctx, link.PathAnswer, link.Question{Sender: c.sender, Approval: approval}, &verdict)
		if err != nil || verdict.Answer != nil || verdict.Closed {
			return verdict.Answer, err
		}
	}
}

func (c *Client) call(ctx context.Context, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if len(body) > link.MaxBody {
		return ErrRefused
	}
	for {
		err := c.try(ctx, path, body, reply)
		if err == nil || errors.Is(err, ErrRefused) {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(link.RetryPause):
		}
	}
}

func (c *Client) try(ctx context.Context, path string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://maestro"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return json.NewDecoder(response.Body).Decode(reply)
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return ErrRefused
	}
	return errors.New(response.Status)
}
