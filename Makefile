# BENCH picks benchmarks, as go test's -bench does, and RUN picks tests, as its -run does.
BENCH ?= .
RUN ?= .
export BENCH RUN

.PHONY: compare compare-all test test-full tune lib toolkit nsys ncu sanitize report setup build/warptest

CLAIMS = -claims benchmarks/claims.json
COMPARE = WARPTEST_NVCC=$$(build/warptest nvcc 2>/dev/null) build/warptest compare ./benchmarks -benchtime 20ms -intervals -save build
REPORT = build/warptest report $(CLAIMS) -o build/report.html $$(ls build/results.txt $(1) build/annotations.jsonl 2>/dev/null)

# Judges the catalog's claims at their reference sizes. With BENCH, it is compare-all.
ifeq ($(BENCH),.)
compare: setup
	@$(COMPARE) $(CLAIMS) -time 30s
	@$(call REPORT)
else
compare: compare-all
endif

# Every benchmark at every size, beside NVIDIA's libraries.
compare-all: setup
	@$(COMPARE) -bench "$$BENCH" -time 150s
	@$(call REPORT)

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
	@$(call REPORT,build/*-rep)

# For the GPU if there is one. DEVICE_FLAGS='-arch sm_90' builds for one that is not here.
lib: setup
	build/warptest build $(DEVICE_FLAGS) -shared -o build/libwarpkernels.so kernels/library/warpkernels.cu
	cp kernels/library/warpkernels.h build/

# Installs nvcc and a host compiler for it.
toolkit: build/warptest
	@build/warptest toolkit

# A GPU needs nvcc; the simulator needs nothing more.
setup: build/warptest
	@device=$$(build/warptest device) && \
	  if [ "$$device" != sim ] && ! build/warptest nvcc >/dev/null 2>&1; then build/warptest toolkit; fi

# From an empty Go cache, the benchmarks' packages compile on the cores that the command's longest package leaves idle.
build/warptest:
	@$(if $(filter compare%,$(or $(MAKECMDGOALS),compare)),go list -export -test ./cmd/warptest ./benchmarks >/dev/null)
	@go build -o $@ ./cmd/warptest
