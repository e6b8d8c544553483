#!/bin/sh
# Checks what one Linux machine can of the other platforms: every package vets for macOS, the
# archives hold the right binaries and can be reproduced, and the arm64 one runs a team.
set -eu
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

scripts/cross.sh darwin/arm64 go vet -trimpath -tags live,harness,failpoints,grpcnotrace,netgo,osusergo,sqlite_omit_load_extension ./...

# The archives are made twice, in two folders.
for clone in first second; do
	git clone -q . "$scratch/$clone"
	make -s -C "$scratch/$clone" dist
done
diff "$scratch/first/dist/checksums.txt" "$scratch/second/dist/checksums.txt"

holds() {
	tar -C "$scratch" -xzf "$scratch"/first/dist/maestro-*-"$1".tar.gz
	file -b "$scratch"/maestro-*-"$1"/maestro | grep -E "$2"
}
holds linux-amd64 'ELF.*x86-64.*statically linked'
holds linux-arm64 'ELF.*aarch64.*statically linked'
holds darwin-amd64 'Mach-O.*x86_64'
holds darwin-arm64 'Mach-O.*arm64'

# Maestro starts copies of itself, so the kernel must hand arm64 programs to qemu. A user
# namespace keeps that rule from the rest of the machine.
arm64='M::\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00:\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
go build -o "$scratch/demo" ./scripts/demo
# shellcheck disable=SC2016 # the inner shell expands it
unshare --map-root-user --mount sh -ec '
	mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc
	printf %s "$1" >/proc/sys/fs/binfmt_misc/register
	"$2" "$3" >"$2.log"
	tail -n 1 "$2.log"' sh ":arm64:$arm64:$(command -v qemu-aarch64):F" "$scratch/demo" "$scratch"/maestro-*-linux-arm64/maestro
