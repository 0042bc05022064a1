GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

.PHONY: build test lint demo bench fuzz

# The tag leaves out the loader of kustomize's Go plugins, which chartkit never runs, and so shrinks the program.
build:
	go build -tags kustomize_disable_go_plugin_support -o bin/ ./cmd/chartkit

test:
	go test -timeout 30m ./...

# Each checkout has its own cache: a result cached in another keeps that one's paths, which the exclusions do not match.
lint: export GOLANGCI_LINT_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/chartkit-lint$(CURDIR)
lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# Bumps the fixture in a temporary copy.
demo: build
	@set -e; copy=$$(mktemp -d); trap 'rm -rf "$$copy"' EXIT; \
	cp -R charts-fixtures/. "$$copy"; cd "$$copy/operator"; PATH="$(CURDIR)/bin:$$PATH"; \
	show() { printf '\n$$ %s\n' "$$*"; "$$@"; }; \
	show chartkit --offline bump jobqueue 1.2.0; \
	show grep -A 10 '^+++ b/templates/prometheus/monitor.yaml' patches/jobqueue/cert-manager.patch; \
	show chartkit verify

bench:
	go test -run '^$$' -bench . -benchmem ./...

FUZZTIME ?= 2m
fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done
