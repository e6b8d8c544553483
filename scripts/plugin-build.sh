#!/bin/sh
# The build step of `herdr plugin install`. Herdr runs it in plugin/, in a checkout that it then
# moves, so nothing that is made here may point into the checkout.
set -eu

for tool in make go "${CC:-cc}"; do
	if ! command -v "${tool%% *}" >/dev/null; then
		echo "Building Maestro needs make, Go and a C compiler, and $tool is not on PATH." >&2
		exit 1
	fi
done
make -C .. build

# Herdr shows a build's output only if it fails, and this output may say how to mend PATH.
if (: >/dev/tty) 2>/dev/null; then
	exec >/dev/tty
fi
../bin/maestro install --no-link

# The hooks run the Hub room's launcher, and so the same binary as every command does.
mkdir -p bin
cp "${MAESTRO_HOME:-$HOME/maestro}/.maestro/plugin/bin/maestro" bin/maestro
