# BENCH picks benchmarks, as go test's -bench does, and RUN picks tests, as its -run does.
BENCH ?= .
RUN ?= .
export BENCH RUN

.PHONY: compare test test-full tune lib toolkit nsys ncu sanitize report setup build/warptest

# The raw results go to build/results.txt.
compare: setup
	@WARPTEST_NVCC=$$(build/warptest nvcc 2>/dev/null) \
	  build/warptest compare ./benchmarks -bench "$$BENCH" -benchtime 20ms -time 150s -save build
	@[ "$$(build/warptest device)" != sim ] || printf '\n%s\n%s\n' \
	  "These are exact counts of memory traffic from the simulator, which cannot tell time. Memory, Graph, Launch," \
	  "Timer and the cub, cublas, memcpy and host variants need a GPU; docs/catalog.md has them from an H100."

test: setup
	go test ./...

# The reference sizes, on the simulator too.
test-full: setup
	go test ./kernels/... -warptest.full

# Searches for the fast kernels' constants on this card.
tune: setup
	go test ./benchmarks -run '^$$' -bench '^BenchmarkTune$$' -benchtime 20ms -tune

nsys ncu: setup
	@scripts/$@.sh ./benchmarks -bench "$$BENCH" -o build/$@

sanitize: setup
	@scripts/sanitize.sh ./kernels/... -run "$$RUN"

# From whatever the targets above have left in build.
report: build/warptest
	@[ -f build/results.txt ] || $(MAKE) --no-print-directory compare
	@build/warptest report -o build/report.html $$(ls build/results.txt build/*-rep build/annotations.jsonl 2>/dev/null)

# For the GPU if there is one. DEVICE_FLAGS='-arch sm_90' builds for one that is not here.
lib: setup
	build/warptest build $(DEVICE_FLAGS) -shared -o build/libwarpkernels.so kernels/library/warpkernels.cu
	cp kernels/library/warpkernels.h build/

# Installs nvcc from conda-forge.
toolkit:
	@scripts/toolkit.sh

# A GPU needs nvcc; the simulator needs nothing more.
setup: build/warptest
	@device=$$(build/warptest device) && \
	  if [ "$$device" != sim ] && ! build/warptest nvcc >/dev/null 2>&1; then scripts/toolkit.sh; fi

build/warptest:
	@go build -o $@ ./cmd/warptest
