#!/bin/sh
# Installs the four real agents that test/real-agents.test.ts runs, about 1.3 GB, outside the project.
set -eu

folder="${NEEDS_YOU_TEST_CACHE:-$HOME/.cache/needs-you-test}/agents"
packages="@agentclientprotocol/claude-agent-acp@0.117.1 @agentclientprotocol/codex-acp@2.14.1 @google/gemini-cli@0.72.0 opencode-ai@1.19.5"

if [ "$(cat "$folder/installed" 2>/dev/null)" = "$packages" ]; then
  exit 0
fi
mkdir -p "$folder"
rm -f "$folder/installed"
echo '{ "private": true, "allowScripts": { "opencode-ai": true } }' >"$folder/package.json"
# shellcheck disable=SC2086 # one word for each package
npm install --prefix "$folder" --save-exact --no-audit --no-fund $packages
echo "$packages" >"$folder/installed"
