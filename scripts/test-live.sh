#!/bin/sh
# test-live.sh [go test flags]: runs every test that has the live tag, on real Herdr and real
# harnesses, against the binary that `make install` puts outside the checkout.
set -eu
cd "$(dirname "$0")/.."

for tool in herdr zig claude codex pi opencode copilot; do
	command -v "$tool" >/dev/null || { echo "test-live.sh: $tool is not on PATH" >&2; exit 1; }
done

prefix=$(mktemp -d /var/tmp/maestro-live.XXXXXX)
trap 'rm -rf "$prefix"' EXIT
trap 'exit 1' INT TERM
go mod download
# The upgrade test builds 0.1.0, whose modules cannot be downloaded once the network is cut off.
git archive c46ef31 go.mod go.sum | tar -x -C "$prefix"
go -C "$prefix" mod download
make -s install PREFIX="$prefix" >/dev/null

packages=$(grep -rlE '^//go:build.*live' --include='*_test.go' . | sed 's|/[^/]*$||' | sort -u)
# These need no Herdr, and `make test` or `make test-harness` runs them.
plain=$(go test -tags harness -list '^Test' ./scripts/e2e | grep '^Test' | paste -sd '|' -)

# shellcheck disable=SC2086 # one word a package
MAESTRO_BIN="$prefix/bin/maestro" scripts/rig/isolate.sh \
	go test -tags live -p 1 -timeout 60m -count 1 -skip "^($plain)\$" $packages "$@"
