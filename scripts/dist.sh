#!/bin/sh
# dist.sh OS/ARCH...: writes an archive for each platform to dist/, and their checksums.
# One commit gives the same bytes wherever it is built with the same Go, Zig and git.
set -eu
cd "$(dirname "$0")/.."

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' plugin/herdr-plugin.toml)
rm -rf dist
for platform in "$@"; do
	name=maestro-$version-${platform%/*}-${platform#*/}
	scripts/cross.sh "$platform" make -s build BINARY="dist/$name/maestro"
	# Git dates every file by the commit, and names no owner.
	git -c tar.umask=022 archive --prefix="$name/" --add-file="dist/$name/maestro" --output="dist/$name.tar.gz" HEAD README.md CHANGELOG.md docs
	rm -r "dist/$name"
	echo "dist/$name.tar.gz"
done

cd dist
shasum -a 256 maestro-*.tar.gz >checksums.txt
