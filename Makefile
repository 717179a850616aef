LINT_VERSION = 2.12.2
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
TESTFLAGS ?=
FUZZTIME ?= 10s

.PHONY: build dist test lint lint-version fuzz

# One static binary.
build:
	CGO_ENABLED=0 go build -trimpath -o bin/freshet ./cmd/freshet

# The release: archives, Debian packages and checksums in dist/.
dist:
	deploy/dist.sh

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
