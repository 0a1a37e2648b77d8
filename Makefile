GOLANGCI_LINT := bin/golangci-lint-v2.15.0
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: help build run demo test lint bench deps web web-check web-test web-types

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/notifyhub
	CGO_ENABLED=0 go build -o bin/notifyhub ./cmd/notifyhub

run: build ## Serve on loopback, with the data in ./data
	bin/notifyhub serve

demo: build ## Try it out, with sample data and simulated providers
	bin/notifyhub demo

test: ## Run every test; TESTFLAGS go to go test
	go test -count=1 -timeout=30m $(TESTFLAGS) ./...
	@go run ./internal/testbed/missing

lint: $(GOLANGCI_LINT) ## Check formatting, lint and vet
	$(GOLANGCI_LINT) run ./...
	go vet ./...

web: web-types ## Build web/dist, which is committed; needs Node.js
	cd web && npm run --silent build

web-check: web-types ## Type-check, lint and check the formatting of web/
	cd web && npm run --silent check

web-test: web/node_modules ## Drive Chromium against the real binary; WEBFLAGS go to Playwright
	cd web && npm run --silent test -- $(WEBFLAGS)

web-types: web/node_modules
	cd web && npm run --silent types

web/node_modules: web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	touch $@

bench: ## Measure the real binary; BENCHFLAGS=-help lists the options
	go run ./bench $(BENCHFLAGS)

deps: ## Install the servers and the browser that tests start (Debian)
	$(SUDO) apt-get update
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y mariadb-server redis-server rabbitmq-server chromium

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(patsubst bin/golangci-lint-%,%,$@)
	mv bin/golangci-lint $@
