package channel

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// go-plugin's protocol is net/rpc, in gob, on yamux streams. Its own client takes three round trips, a dozen
// goroutines and gob's reflection to make one call. On a new connection every answer but the last is known
// beforehand, so a command writes its whole side at once. This file spells those bytes; the server is go-plugin's.

const (
	pluginName = "maestro"
	callMethod = "Plugin.Call"

	// A go-plugin client opens the control stream, two for standard output and error, and one for the plugin.
	controlStream, callStream = 1, 7

	frameData, frameWindow, framePing, frameGoAway = 0, 1, 2, 3
	flagOpen, flagAck, flagClose, flagReset        = 1, 2, 4, 8

	firstWindow = 256 << 10 // bytes that a stream may send before it is granted more

	gobBytes, gobString = 5 << 1, 6 << 1 // gob's ids for these types, as it writes them
	// gobRequestType defines rpc.Request as type 64.
	gobRequestType = "\x7f\x03\x01\x01\x07Request\x01\xff\x80\x00\x01\x02\x01\x0dServiceMethod\x01\x0c\x00\x01\x03Seq\x01\x06\x00\x00\x00"
)

var errProtocol = errors.New("the other end broke the protocol")

// A frame is yamux's header. Only a data frame has a body; the others use length for a number.
type frame [12]byte

func (f *frame) kind() byte     { return f[1] }
func (f *frame) flags() uint16  { return binary.BigEndian.Uint16(f[2:]) }
func (f *frame) stream() uint32 { return binary.BigEndian.Uint32(f[4:]) }
func (f *frame) length() uint32 { return binary.BigEndian.Uint32(f[8:]) }

func appendFrame(b []byte, kind, flags byte, stream, length uint32) []byte {
	b = append(b, 0, kind, 0, flags)
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(b, stream), length)
}

func appendData(b []byte, stream uint32, body []byte) []byte {
	return append(appendFrame(b, frameData, 0, stream, uint32(len(body))), body...)
}

// opening returns the frames that open the streams and ask for the plugin. It grants room for any reply.
func opening() []byte {
	var b []byte
	for stream := uint32(controlStream); stream <= callStream; stream += 2 {
		b = appendFrame(b, frameWindow, flagOpen, stream, 1<<31)
	}
	return appendData(b, controlStream, appendRPC(nil, "Dispenser.Dispense", gobString, []byte(pluginName)))
}

// encodeCall returns all that a caller says on the call stream: the broker's first id, then the call.
func encodeCall(request []byte) []byte {
	return appendRPC([]byte{1, 0, 0, 0}, callMethod, gobBytes, request)
}

// appendRPC appends the first net/rpc request of a stream, with one string or byte slice as its argument.
func appendRPC(b []byte, method string, gobType byte, argument []byte) []byte {
	b = appendMessage(b, []byte(gobRequestType), nil)
	b = appendMessage(b, []byte{0xff, 0x80, 1, byte(len(method))}, []byte(method+"\x00"))
	return appendMessage(b, appendUint([]byte{gobType, 0}, len(argument)), argument)
}

func appendMessage(b, head, tail []byte) []byte {
	return slices.Concat(appendUint(b, len(head)+len(tail)), head, tail)
}

// appendUint writes gob's unsigned integer: one small byte, or a negated count and then that many bytes.
func appendUint(b []byte, n int) []byte {
	if n < 0x80 {
		return append(b, byte(n))
	}
	size := (bits.Len(uint(n)) + 7) / 8
	return append(append(b, byte(-size)), binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:]...)
}

// cutCounted splits b after a gob count and that many bytes. It reports whether they are all there.
func cutCounted(b []byte) (counted, rest []byte, ok bool) {
	if len(b) == 0 {
		return nil, nil, false
	}
	n, rest := uint64(b[0]), b[1:]
	if n >= 0x80 {
		size := int(-b[0])
		if size > len(rest) {
			return nil, nil, false
		}
		n = 0
		for _, digit := range rest[:size] {
			n = n<<8 | uint64(digit)
		}
		rest = rest[size:]
	}
	if n > uint64(len(rest)) {
		return nil, nil, false
	}
	return rest[:n], rest[n:], true
}

// decodeReply finds the reply in what the call stream has brought so far, or returns nil while there is more to come.
// The broker's id comes first, then three gob messages: the type rpc.Response, its value, and the result.
func decodeReply(received []byte) ([]byte, error) {
	var message []byte
	rest := received[min(4, len(received)):]
	for range 3 {
		var whole bool
		message, rest, whole = cutCounted(rest)
		if !whole {
			return nil, nil
		}
	}
	if len(message) > 2 && message[0] == gobBytes {
		if reply, _, ok := cutCounted(message[2:]); ok {
			return reply, nil
		}
	}
	return nil, errProtocol
}
