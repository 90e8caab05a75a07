#!/usr/bin/env bash
# Installs the last commit as a new user would, from a module zip and from a git URL, and runs the README's example
# and the tutorial in new modules.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
module=github.com/warptest/warptest
go -C "$checkout" mod download
downloads=file://$(go env GOMODCACHE)/cache/download
dir=$(mktemp -d)
trap 'chmod -R u+w "$dir"; rm -rf "$dir"' EXIT
# Go makes what it unpacks there read-only. -trimpath lets one run use another's build cache.
export GOMODCACHE=$dir/modules GOFLAGS=-trimpath GONOSUMDB='*' GOPROXY=file://$dir/proxy,$downloads,$(go env GOPROXY)

# use NAME VERSION
use() {
  echo "from $1"
  mkdir "$dir/$1" && cd "$dir/$1"
  GOBIN=$PWD/bin go install "$module/cmd/warptest@$2"
  bin/warptest doctor >/dev/null
  git -C "$checkout" archive HEAD:testdata/example | tar -x
  go mod init example.com/user
  go get "$module@$2"
  go get -tool golang.org/x/perf/cmd/benchstat
  go mod tidy
  find "$GOMODCACHE" -path "$GOMODCACHE/cache" -prune -o -type f -print0 | sort -z | xargs -0 stat -c '%n %s %Y' >before
  go test -count=1 | grep '^ok'
  go test -run '^$' -bench . -benchtime 1x >results.txt
  go tool benchstat results.txt | grep '^Scale'
  bin/warptest run "$checkout/testdata/programs/careless.cu" -- nothing | grep -x done
  find "$GOMODCACHE" -path "$GOMODCACHE/cache" -prune -o -type f -print0 | sort -z | xargs -0 stat -c '%n %s %Y' | cmp - before
} 2> >(grep -v '^go: \(downloading\|added\|creating\|to add\|finding\|found\)\|^\sgo mod tidy' >&2)

mkdir -p "$dir/proxy/$module/@v" && cd "$_"
git -C "$checkout" archive --format=zip --prefix="$module@v0.0.1/" HEAD >v0.0.1.zip
git -C "$checkout" show HEAD:go.mod >v0.0.1.mod
echo '{"Version": "v0.0.1"}' >v0.0.1.info
echo v0.0.1 >list
use zip v0.0.1

echo "the tutorial"
mkdir "$dir/tutorial" && cd "$_"
GOPATH=$PWD/go GOBIN='' bash <(awk -f "$checkout/scripts/tutorial.awk" "$checkout/docs/tutorial.md")

git init --quiet --bare "$dir/repository"
git -C "$dir/repository" fetch --quiet --depth 1 "file://$checkout" HEAD:refs/tags/v0.0.2
export GONOPROXY=$module GIT_ALLOW_PROTOCOL=file
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$dir/repository.insteadOf GIT_CONFIG_VALUE_0=https://$module
use git v0.0.2
