#!/usr/bin/env bash
# Installs the Gitea that the pull request tests start. Without it, they are skipped.
set -euo pipefail

prefix="${NEEDS_YOU_TEST_CACHE:-$HOME/.cache/needs-you-test}/gitea"
[ -x "$prefix/bin/gitea" ] && exit 0
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not installed, so Gitea is not either. Its tests will be skipped." >&2
  exit 0
fi
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge gitea
