#!/bin/sh
# cross.sh OS/ARCH COMMAND...: runs a Go or make command that builds for that platform, with Zig
# as the C compiler.
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 1 ] || { echo "usage: $0 OS/ARCH COMMAND..." >&2; exit 2; }
command -v zig >/dev/null || { echo "cross.sh: building for another platform needs zig on PATH" >&2; exit 1; }

case $1 in
linux/amd64) target=x86_64-linux-musl ;;
linux/arm64) target=aarch64-linux-musl ;;
darwin/amd64) target=x86_64-macos.12.0 ;;
darwin/arm64) target=aarch64-macos.12.0 ;;
*) echo "cross.sh: $1 is not linux or darwin, on amd64 or arm64" >&2; exit 2 ;;
esac
export GOOS="${1%/*}" GOARCH="${1#*/}" CGO_ENABLED=1 CC="zig cc -target $target"
shift

# stub LIBRARY FILE describes a macOS library by the symbols that Go's own packages take from it.
# That is all the linker needs of Apple's SDK.
stub() {
	symbols=$(grep -rhE "^//go:cgo_import_dynamic .* \"$1\"" "$(go env GOROOT)/src/crypto/x509" "$(go env GOROOT)/src/internal/syscall/unix" |
		awk '{ print "_" $3 }' | sort -u | paste -sd , -)
	mkdir -p "$(dirname "$2")"
	cat >"$2" <<EOF
--- !tapi-tbd
tbd-version: 4
targets: [x86_64-macos, arm64-macos]
install-name: $1
exports:
  - targets: [x86_64-macos, arm64-macos]
    symbols: [$symbols]
...
EOF
}

export LINK="-static -s"
if [ "$GOOS" = darwin ]; then
	stubs=$(mktemp -d)
	trap 'rm -rf "$stubs"' EXIT
	stub /usr/lib/libresolv.9.dylib "$stubs/libresolv.tbd"
	for name in CoreFoundation Security; do
		stub "/System/Library/Frameworks/$name.framework/Versions/A/$name" "$stubs/$name.framework/$name.tbd"
	done
	LINK="-L$stubs -F$stubs -Wl,-S"
fi
"$@"
