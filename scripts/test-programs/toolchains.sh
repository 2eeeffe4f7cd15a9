#!/usr/bin/env bash
# Installs the pnpm and Go that the tests of ordinary work run in the sandbox. Without them, those are skipped.
set -euo pipefail

cache="${NEEDS_YOU_TEST_CACHE:-$HOME/.cache/needs-you-test}"
if [ ! -x "$cache/pnpm/node_modules/.bin/pnpm" ]; then
  mkdir -p "$cache/pnpm"
  echo '{ "private": true, "allowScripts": { "pnpm": true } }' >"$cache/pnpm/package.json"
  npm install --prefix "$cache/pnpm" --no-audit --no-fund pnpm@12.31.0
fi

[ -x "$cache/go/bin/go" ] && exit 0
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not installed, so Go is not either. Its test will be skipped." >&2
  exit 0
fi
micromamba create --yes --quiet --prefix "$cache/go" --override-channels --channel conda-forge go-nocgo
