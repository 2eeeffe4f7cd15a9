import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { strictScript } from "./strict-script.ts";

function run(source, variables = {}) {
  const { script, env } = strictScript(source, variables);
  const options = { env: { PATH: process.env.PATH, ...env }, encoding: "utf8", stdio: ["ignore"] };
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script], options);
  return [status, (stdout + stderr).trim()];
}

describe.each([
  ["as a script", (source) => run(source)],
  ["as a variable for eval", (source) => run('(eval "$CHECK") 2>&1', { CHECK: source })],
])("%s", (_, outcomeOf) => {
  test.each([
    ["false\necho fine", 1],
    ["false; echo fine", 1],
    ["false | tail", 1],
    ["(exit 3) | cat | cat\necho fine", 3],
    ["false | tail && echo fine", 1],
    ["(false; echo fine)", 1],
    ["f() { false; echo fine; }; f", 1],
    ["f() { false; echo fine; }; f | cat", 1],
    ["x=$(false; echo fine); echo $x", 1],
    ["x=$(false | cat); echo fine", 1],
    ["for i in 1 2; do false; echo fine; done", 1],
    ["yes | (exit 4)", 4],
    ["yes | head -0\nfalse\necho fine", 1],
    ["sh -c 'exit 141'\necho fine", 141],
    ["false | yes | head -0", 1],
    ["(sleep 0.1; echo a; exit 3) | head -0", 3],
    ["echo a | grep b", 1],
  ])("%j fails with %i", (source, status) => {
    expect(outcomeOf(source)).toEqual([status, ""]);
  });

  test.each([
    ["yes | head -1", "y"],
    ["yes | cat |& head -1\necho fine", "y\nfine"],
    ["set -euo pipefail; yes | head -1; exit", "y"],
    ["yes | head -1 && echo fine || echo bad", "y\nfine"],
    ["if yes | grep -q y; then echo found; fi", "found"],
    ["if ! false | cat; then echo failed; fi", "failed"],
    ['f() { yes é😀 | head -1; }; x=$(f); (f); echo "$x $(f) `yes | head -1`"', "é😀\né😀 é😀 y"],
    ["while :; do echo a; done | head -1", "a"],
    ["{ yes | cat; } 2>&1 |\n  # why\n  head -1", "y"],
    ["trap 'echo last' EXIT; yes | head -1", "y\nlast"],
    ["false || echo handled; false | cat || echo too", "handled\ntoo"],
    ['set +e; (exit 3); echo "code $?" | cat; false; echo fine', "code 3\nfine"],
    ["set +o pipefail; false | cat; echo fine", "fine"],
    ["cat <<EOF | tr a b\na | $(yes a | head -1)\nEOF\necho 'c | d'", "b | b\nc | d"],
    ["x=$(cat <<'EOF' | tr a b\na\nEOF\n); echo $x", "b"],
    ["case a in a|b) ((1 | 2)) | echo fine ;; esac # a | b", "fine"],
    [
      `node -e 'setInterval(() => process.stdout.write("y\\n".repeat(1e5)))' 2>/dev/null | cat | head -1`,
      "y",
    ],
    ["yes | xargs echo 2>/dev/null | grep -q y; echo fine", "fine"],
    ["echo $(echo a | (cat)) $(yes | head -1); (yes | head -1)", "a y\ny"],
    [`trap "yes | head -1" EXIT; eval 'yes "a" | head -1'`, "a\ny"],
    ['yes | head -1\nexit\n((( "', "y"],
    ["set +e; (exit 3) | grep -c x; echo $PIPESTATUS", "0\n3"],
    ["sleep 9 & jobs -p | xargs kill; echo fine", "fine"],
  ])("%j passes", (source, output) => {
    expect(outcomeOf(source)).toEqual([0, output]);
  });
});

test("a variable for eval keeps its value, and the script can replace it", () => {
  const CHECK = "yes | head -1";
  expect(run('eval "$CHECK"; echo "$CHECK"; CHECK="echo other"; eval "$CHECK"', { CHECK })).toEqual([
    0,
    "y\nyes | head -1\nother",
  ]);
});

test("the shell's errors keep their line numbers", () => {
  expect(run("true | true\nno-such-program")).toEqual([
    127,
    expect.stringContaining("line 2: no-such-program"),
  ]);
});
