// Package benchmarks puts the usual claims about the catalog's kernels to the
// test. `make compare` runs it and prints the tables; docs/catalog.md has the verdicts.
//
// Every benchmark checks its result, and one that fails prints no figures.
// The simulator gets small sizes unless the flag -warptest.full is given.
package benchmarks
