# BENCH picks benchmarks, as go test's -bench does.
BENCH ?= .
export BENCH

.PHONY: compare test test-full toolkit nsys ncu build/warptest

# Runs the benchmarks and prints their tables. The raw results go to build/compare.txt.
compare: setup
	@scripts/compare.sh

test: setup
	go test ./...

# The reference sizes, on the simulator too.
test-full: setup
	go test ./kernels/... -warptest.full

nsys ncu: setup
	@scripts/$@.sh ./benchmarks -bench "$$BENCH"

# Installs nvcc from conda-forge.
toolkit:
	@scripts/toolkit.sh

# A GPU needs nvcc; the simulator needs nothing more.
.PHONY: setup
setup: build/warptest
	@device=$$(build/warptest device) && \
	  if [ "$$device" != sim ] && ! build/warptest nvcc >/dev/null 2>&1; then scripts/toolkit.sh; fi

build/warptest:
	@go build -o $@ ./cmd/warptest
