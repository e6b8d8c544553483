#!/bin/sh
# isolate.sh COMMAND...: runs the command with loopback as its only network.
# Go cannot download modules in there, so run `go mod download` first.
set -eu
[ $# -gt 0 ] || { echo "usage: $0 COMMAND..." >&2; exit 2; }

# shellcheck disable=SC2016 # the inner shell expands it
up='PATH=$PATH:/usr/sbin:/sbin ip link set lo up'
if unshare --net sh -c "$up" 2>/dev/null; then
	exec unshare --net sh -c "$up"' && exec "$@"' sh "$@"
fi

# A user is root only for as long as it takes to bring loopback up.
as_me="unshare --map-user=$(id -u) --map-group=$(id -g)"
if unshare --map-root-user --net sh -c "$up && $as_me true" 2>/dev/null; then
	exec unshare --map-root-user --net sh -c "$up && exec $as_me"' "$@"' sh "$@"
fi

echo "isolate.sh: NOT isolated. That needs Linux, unshare and ip, and root or user namespaces." >&2
RIG_ISOLATED=no exec "$@"
