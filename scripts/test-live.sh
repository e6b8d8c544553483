#!/bin/sh
# test-live.sh [go test flags]: runs every test that has the live tag, on real Herdr and real
# harnesses, against the binary that `make install` puts outside the checkout.
set -eu
cd "$(dirname "$0")/.."

for tool in herdr claude codex; do
	command -v "$tool" >/dev/null || { echo "test-live.sh: $tool is not on PATH" >&2; exit 1; }
done

prefix=$(mktemp -d /var/tmp/maestro-live.XXXXXX)
trap 'rm -rf "$prefix"' EXIT
trap 'exit 1' INT TERM
go mod download
make -s install PREFIX="$prefix" >/dev/null

# The live tests are those that the tag adds.
names() { go test "$@" -list '^Test' ./plugin/herdr ./scripts/rig ./scripts/e2e; }
names >"$prefix/plain"
names -tags live >"$prefix/all"
live=$(grep '^Test' "$prefix/all" | grep -vxFf "$prefix/plain" | paste -sd '|' -)

MAESTRO_BIN="$prefix/bin/maestro" scripts/rig/isolate.sh \
	go test -tags live -p 1 -timeout 60m -count 1 -run "^($live)\$" ./plugin/herdr ./scripts/rig ./scripts/e2e "$@"
