#!/bin/sh
# Writes this platform's archive to dist/, and the checksums of every archive there.
set -eu
cd "$(dirname "$0")/.."

make build
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' plugin/herdr-plugin.toml)
name=maestro-$version-$(go env GOOS)-$(go env GOARCH)

rm -rf "dist/$name"
mkdir -p "dist/$name"
for file in bin/maestro README.md LICENSE* docs; do
	if [ -e "$file" ]; then cp -R "$file" "dist/$name/"; fi
done

cd dist
# On macOS, tar would otherwise add a file of metadata beside each file.
COPYFILE_DISABLE=1 tar --numeric-owner -czf "$name.tar.gz" "$name"
rm -rf "$name"
if command -v sha256sum >/dev/null; then
	sha256sum maestro-*.tar.gz >checksums.txt
else
	shasum -a 256 maestro-*.tar.gz >checksums.txt
fi
echo "dist/$name.tar.gz"
