PREFIX ?= $(HOME)/.local
# Every command is a new process, so the build leaves out what would run at its start, and is
# static where the C library allows.
LINK ?= $(if $(wildcard $(shell $(CC) -print-file-name=libc.a 2>/dev/null)),-static)
BUILD = go build -trimpath -buildvcs=false -tags grpcnotrace,netgo,osusergo,sqlite_omit_load_extension -ldflags "-s -w -buildid= '-extldflags=$(LINK)'"
BINARY ?= bin/maestro
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build test test-crash test-harness test-live test-dist demo install dist lint bench simulate clean

build:
	$(BUILD) -o $(BINARY) ./cli/maestro

# Needs only Go, git and a C compiler. Optimising SQLite would take longer than the tests do, and
# lint runs vet. The tag is the rig's, so that its binary reuses what is compiled here. The slowest
# package goes first, and its tests mostly wait, so more of them run at once than there are cores.
test:
	CGO_CFLAGS=-O0 GORACE=atexit_sleep_ms=0 go test -race -vet=off -tags failpoints -timeout 30m -count 1 -parallel 8 ./scripts/e2e ./...

test-crash:
	go test -timeout 30m -count 1 -run TestCrashMatrix ./scripts/e2e -crash-stride 1
	go test -timeout 30m -count 1 -run TestRandomTeams ./plugin/worktree -cases 100

# Needs the harnesses on PATH, as .ci/install provides them. The tag adds the tests named TestHarness*.
test-harness:
	scripts/rig/isolate.sh go test -tags harness -timeout 60m -count 1 -parallel 3 -run '^TestHarness' ./scripts/e2e
	go test -tags harness -count 1 -run TestLFS ./plugin/worktree

# Needs herdr, zig and the harnesses on PATH.
test-live:
	scripts/test-live.sh

demo: build
	go run -trimpath ./scripts/demo bin/maestro

# The rename lets a running plugin process hand over to a whole binary.
install: build
	mkdir -p "$(PREFIX)/bin"
	install -m 755 bin/maestro "$(PREFIX)/bin/.maestro.new"
	mv -f "$(PREFIX)/bin/.maestro.new" "$(PREFIX)/bin/maestro"
	@echo "next: $(PREFIX)/bin/maestro install"

# Needs zig.
dist:
	scripts/dist.sh $(PLATFORMS)

# Needs Linux 6.7, zig, file and qemu-aarch64.
test-dist:
	scripts/test-dist.sh

# A shared cache gives golangci-lint another checkout's paths, and false findings once that has gone.
lint:
	go vet -tags live,harness,failpoints ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/.lint" golangci-lint run
	cd profiles/harness && tsc && biome check --error-on-warnings
	actionlint
	shellcheck .ci/run .ci/install $$(git ls-files '*.sh')

bench: build
	go run -trimpath ./scripts/bench bin/maestro $(ONLY)

SEEDS ?= 100000
simulate:
	go test -timeout 0 -count 1 -run TestSimulation -v ./plugin/supervisor -seeds $(SEEDS)

clean:
	rm -rf bin dist
