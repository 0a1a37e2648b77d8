GOLANGCI_LINT := bin/golangci-lint-v2.15.0
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: help build run test lint bench deps

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-6s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/notifyhub
	CGO_ENABLED=0 go build -o bin/notifyhub ./cmd/notifyhub

run: build ## Serve on loopback, with the data in ./data
	bin/notifyhub serve

test: ## Run every test; TESTFLAGS go to go test
	go test -count=1 -timeout=30m $(TESTFLAGS) ./...
	@go run ./internal/testbed/missing

lint: $(GOLANGCI_LINT) ## Check formatting, lint and vet
	$(GOLANGCI_LINT) run ./...
	go vet ./...

bench: ## Measure the real binary; BENCHFLAGS=-help lists the options
	go run ./bench $(BENCHFLAGS)

deps: ## Install the servers that the cluster tests start (Debian)
	$(SUDO) apt-get update
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y mariadb-server redis-server rabbitmq-server

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(patsubst bin/golangci-lint-%,%,$@)
	mv bin/golangci-lint $@
