# `go test ./...` needs only Go and a C and C++ toolchain. The other suites install their tools into STRATAD_TOOLS.
export STRATAD_TOOLS ?= $(HOME)/.cache/stratad-tools
export PATH := $(STRATAD_TOOLS)/bin:$(STRATAD_TOOLS)/python/bin:$(PATH)

# The linter's cache holds files' paths, so one that another checkout filled reports on files that may be gone.
export GOLANGCI_LINT_CACHE := $(STRATAD_TOOLS)/lint-cache$(CURDIR)

# Nearly every test binary links DuckDB, which mold does in a fraction of the time.
ifneq ($(shell command -v mold),)
export GOFLAGS := -ldflags=-extldflags=-fuse-ld=mold $(shell go env GOFLAGS)
endif

# Many tests wait on a server, so more run at once than there are cores. The limit is only to end a hung test.
GOTEST := go test -p 4 -timeout 25m
TAGS := interop,realdata,bench,faults
CONCURRENT := ./internal/engine ./internal/synopsis ./internal/ingest ./internal/daemon ./router/...

.PHONY: test race lint tools realdata interop interop-clickhouse fuzz bench soak package nfpm

test:
	$(GOTEST) ./...

# Generated queries are asked one at a time, so the detector would only slow them.
race:
	$(GOTEST) -race -skip '^TestGenerated' $(CONCURRENT)

lint:
	tests/tools/lint.sh
	go mod tidy -diff
	go vet -tags $(TAGS) ./...
	golangci-lint run --allow-serial-runners ./...

tools:
	set -e; for script in $(filter-out %/common.sh,$(wildcard tests/tools/*.sh)); do $$script; done

# STRATAD_DATA is the folder of flights.parquet, retail.parquet and price_paid.parquet.
realdata:
	STRATAD_DATA=$(abspath $(STRATAD_DATA)) $(GOTEST) -tags realdata ./tests/realdata/...

interop: tools
	STRATAD_DATA=$(abspath $(STRATAD_DATA)) $(GOTEST) -tags interop ./tests/interop/...

interop-clickhouse:
	tests/tools/python.sh
	tests/tools/clickhouse.sh
	STRATAD_DATA=$(abspath $(STRATAD_DATA)) $(GOTEST) -tags interop ./tests/clickhouse $(CLICKHOUSE)

# Go fuzzes one target at a time. An input that fails is left in the package's testdata/fuzz.
FUZZTIME ?= 10m
fuzz:
	set -e; grep -ro --include='*_test.go' '^func Fuzz\w*' . | while read -r file target; do \
		go test $${file%/*} -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME); done

# docs/performance.md lists the flags: make bench BENCH='-rows 3000000 -only sample,totals'
bench soak:
	tests/tools/python.sh
	STRATAD_DATA=$(abspath $(STRATAD_DATA)) go test -C tests/bench -tags bench -run '^$$' -benchtime 1x -timeout 2h -bench $(if $(filter soak,$@),Soak,Table) $(BENCH)

# A .deb and a tarball in dist/. VERSION=1.2.3 goes before what git says.
package: nfpm
	deploy/package.sh

nfpm:
	@command -v nfpm >/dev/null || GOBIN=$(STRATAD_TOOLS)/bin GOFLAGS= go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
