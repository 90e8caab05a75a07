#!/usr/bin/env bash
# Fuzzes each parser from its seeds, for as long as the argument says: 30s, or 2000x for so many inputs.
set -euo pipefail
cd "$(dirname "$0")/.."
git grep --only-matching '^func Fuzz\w*' -- '*_test.go' | while IFS=': ' read -r file _ name; do
  go test "./$(dirname "$file")" -run '^$' -fuzz "^$name\$" -fuzztime "${1:-30s}" -fuzzminimizetime 20x | tail -n 30 | grep -v '^fuzz:'
done
