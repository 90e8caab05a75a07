// Package benchmarks puts the usual claims about the catalog's kernels to the
// test. `make compare` judges those in claims.json, and `make compare-all` runs every size.
// docs/catalog.md has the verdicts from an H100.
//
// Every benchmark checks its result, and one that fails prints no figures.
// The simulator gets small sizes unless the flag -warptest.full is given.
package benchmarks
