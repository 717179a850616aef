LINT_VERSION = 2.12.2
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
# The linter's cache holds absolute paths, so one that is shared between checkouts reports what //nolint has excused.
export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
TESTFLAGS ?=
FUZZTIME ?= 10s
# Without a VERSION, the binary names its tag or commit, if it was built in a git checkout.
BUILDFLAGS = -trimpath -ldflags "-s -w -X main.version=$(VERSION)"

.PHONY: build install dist extras test lint lint-version fuzz

# One static binary.
build:
	CGO_ENABLED=0 go build $(BUILDFLAGS) -o bin/freshet ./cmd/freshet

# The same, in Go's folder for programs. A plain `go install` links the C library.
install:
	CGO_ENABLED=0 go install $(BUILDFLAGS) ./cmd/freshet

# A release's archives, packages and checksums in dist/, unpublished. Needs GoReleaser.
dist:
	goreleaser release --snapshot --clean --skip docker

# What a release holds beside the binary.
extras:
	mkdir -p bin/extras/completion
	go build -o bin/extras/native ./cmd/freshet
	bin/extras/native man >bin/extras/freshet.1
	gzip -9nf bin/extras/freshet.1
	set -e; for shell in bash zsh fish; do bin/extras/native completion $$shell >bin/extras/completion/freshet.$$shell; done

# Needs only Go. A test that lacks a corpus or a server is skipped, unless FRESHET_NO_SKIP is set.
test:
	go test $(TESTFLAGS) ./...

lint:
	$(GOLANGCI_LINT) run ./...
	cd bench && $(GOLANGCI_LINT) run ./...

lint-version:
	@echo $(LINT_VERSION)

# Go fuzzes one target at a time.
fuzz:
	@set -e; for package in $$(go list ./...); do \
		targets=$$(go test -list '^Fuzz' $$package) || { echo "$$targets"; exit 1; }; \
		for target in $$(echo "$$targets" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done
