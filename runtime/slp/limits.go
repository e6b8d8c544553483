package slp

// The limits on input. docs/limits.md states them for users.
const (
	MaxText        = 1 << 20  // bytes in an objective, note, return or decision
	MaxTalk        = 16 << 10 // bytes in one word to a teammate
	MaxCommand     = 4 << 10  // bytes in a setup or a check
	MaxCheckOutput = 4 << 10  // bytes kept from the end of a check's output
	MaxOwnerFile   = 64 << 10 // bytes in the pack, a profile or config.yaml
	MaxExtends     = 16       // profiles in one chain of extends
	MaxPeers       = 64       // Peers in one generation
	MaxName        = 40       // characters in a Peer's, a profile's or a team's name
	MaxRequest     = 32 << 20 // bytes in one request: four texts, each byte escaped at worst
	SummaryLength  = 160      // characters of a text that a notice carries
)
