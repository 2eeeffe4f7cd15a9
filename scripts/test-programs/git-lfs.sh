#!/usr/bin/env bash
# Installs Git LFS, for the test that pushes its objects. Without it, that test is skipped.
set -euo pipefail

command -v git-lfs >/dev/null || "$(dirname "$0")/../install-debian.sh" git-lfs
