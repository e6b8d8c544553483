package supervisor

import "time"

// repairChannelsEvery is how often the channel folders are served again, which repairs any that
// have been damaged.
const repairChannelsEvery = 10 * time.Second

type channelState struct {
	folders  []string
	servedAt time.Time
}

// serveChannels serves the channel folder of each seat.
func (l *loop) serveChannels(now time.Time) {
	view := l.team.View()
	if len(l.channels.folders) == len(view.Seats) && now.Sub(l.channels.servedAt) < repairChannelsEvery {
		return
	}
	l.channels = channelState{servedAt: now}
	for _, seat := range view.Seats {
		l.links.of(&seat) // a link is served even while Herdr is down
		folder := l.env.Room.SeatChannel(view.Generation, seat.Name)
		l.channels.folders = append(l.channels.folders, folder)
		if err := l.env.Channels.Serve(folder); err != nil {
			l.env.Log.Warn("cannot serve a channel", "error", err)
		}
	}
}

func (l *loop) dropChannels() {
	for _, folder := range l.channels.folders {
		l.env.Channels.Drop(folder)
	}
	l.channels.folders = nil
}
