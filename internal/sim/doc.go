// Package sim is the back end that needs no GPU: it runs the same .cu source,
// compiled by g++, and checks everything the kernel does.
//
//  1. compile.go builds the file against the CUDA headers in include/, with
//     sanitizer hooks before every access and basic block. assembly.go spaces
//     the variables apart, so that an overrun lands in a gap.
//  2. A worker process, built from runtime/, loads the result and supplies the
//     hooks. It runs each CUDA thread as a fiber and spreads blocks over cores.
//     Whatever a kernel does, it costs at most the worker.
//  3. Device memory is a file that both processes map (arena.go).
//  4. Streams hold their work back until someone waits for it (stream.go), so a
//     missing wait gives stale data here too.
//  5. The worker's reports come back as addresses, which explain.go turns into findings.
package sim
