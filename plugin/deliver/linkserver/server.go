// Package linkserver is the plugin process's end of every link. A Server knows the links by
// their keys, and a Link takes one harness's events and holds its orders. The protocol is in
// runtime/link.
package linkserver

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"maestro/runtime/link"
)

const (
	statusFile = "link-status.json"
	// maxShared bounds the panes that one shared key can speak for.
	maxShared = 256
	maxPaneID = 64
)

var errUnknownKey = errors.New("no link has this key")

// A Server holds the links of one Hub.
type Server struct {
	socket string
	now    func() time.Time
	log    *slog.Logger

	mutex    sync.Mutex
	byFolder map[string]*launch
	byKey    map[string]*launch
}

// Config says how to serve the link whose files are in a folder.
type Config struct {
	// Decode is nil for a harness that posts no raw events.
	Decode link.Decoder
	// Changed is called after each batch, and when a silent link is back. It must not block.
	Changed func()
	// Shared gives each pane that uses the key a link of its own. It is for the Hub's agents,
	// which Maestro does not launch.
	Shared bool
}

// A launch is one key, and its links by pane. Unless it is shared it has one, for the pane "".
type launch struct {
	folder, key string
	number      int
	config      Config
	links       map[string]*Link
}

// New returns a server that tells harnesses to reach it at the socket. Listen serves that.
func New(socket string, now func() time.Time, log *slog.Logger) *Server {
	return &Server{socket: socket, now: now, log: log, byFolder: map[string]*launch{}, byKey: map[string]*launch{}}
}

// Issue writes a new address into the folder, and returns its file. The folder's last key is void.
// number is that of a seat's launch, and 0 for any other agent.
func (s *Server) Issue(folder string, number int) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.forget(folder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	file := filepath.Join(folder, link.AddressFile)
	return file, save(file, link.Address{Socket: s.socket, Key: rand.Text(), Launch: number})
}

// Open serves the key that was last issued for the folder, by this process or an earlier one.
// If that is served already, it does nothing.
func (s *Server) Open(folder string, config Config) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byFolder[folder] != nil {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(folder, link.AddressFile))
	if err != nil {
		return err
	}
	var address link.Address
	if err := json.Unmarshal(data, &address); err != nil {
		return err
	}
	opened := &launch{folder: folder, key: address.Key, number: address.Launch, config: config, links: map[string]*Link{}}
	s.byFolder[folder] = opened
	s.byKey[address.Key] = opened
	return nil
}

// IssuedFor returns the number of the launch whose key an open folder has, or 0.
func (s *Server) IssuedFor(folder string) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if opened := s.byFolder[folder]; opened != nil {
		return opened.number
	}
	return 0
}

// Forget stops serving the folder's key.
func (s *Server) Forget(folder string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.forget(folder)
}

func (s *Server) forget(folder string) {
	if opened := s.byFolder[folder]; opened != nil {
		delete(s.byKey, opened.key)
		delete(s.byFolder, folder)
	}
}

// Link returns an open folder's link, or nil. The pane matters only if the key is shared.
func (s *Server) Link(folder, pane string) *Link {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.link(s.byFolder[folder], pane)
}

// Links returns each link of a folder that has been used since it was opened.
func (s *Server) Links(folder string) []*Link {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	opened := s.byFolder[folder]
	if opened == nil {
		return nil
	}
	return slices.Collect(maps.Values(opened.links))
}

func (s *Server) linkOf(sender link.Sender) (*Link, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l := s.link(s.byKey[sender.Key], sender.Pane)
	if l == nil {
		return nil, errUnknownKey
	}
	return l, nil
}

func (s *Server) link(opened *launch, pane string) *Link {
	if opened == nil {
		return nil
	}
	name := hex.EncodeToString([]byte(pane)) + "-" + statusFile
	if !opened.config.Shared {
		pane, name = "", statusFile
	}
	if opened.links[pane] == nil && len(opened.links) < maxShared && len(pane) <= maxPaneID {
		opened.links[pane] = s.load(filepath.Join(opened.folder, name), opened.key, opened.config)
	}
	return opened.links[pane]
}
