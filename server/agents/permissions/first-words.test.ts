import { expect, test } from "vitest";
import { firstWordsOfEach } from "./first-words.ts";

test.for([
  ["npm test -- lite", ["npm test"]],
  ["npm test 2>&1 | tail -20", ["npm test", "tail -20"]],
  [
    "npm run build --silent && npm test; npm test &\nmake || ls src",
    ["npm run build", "npm test", "make", "ls src"],
  ],
  [`"npm" 'test' "$NAME" src/*.ts > /dev/null # and a comment`, ["npm test"]],
  ["'npm test' x", ["'npm test' x"]],
  ["git -C other push", ["git -C other push"]],
  ["npm run --silent deploy", ["npm run --silent deploy"]],
  ["timeout 60 npm test", ["timeout 60 npm test"]],
  ["uv run python tool.py", ["uv run python tool.py"]],
  ["/bin/bash -lc 'npm test && rm x'", ["npm test", "rm x"]],
])("%j consists of commands with these first words", ([line, rules]) => {
  expect(firstWordsOfEach(line)).toEqual(rules);
});

test.for([
  ...["$(rm x)", '"$(rm x)"', "`rm x`", "<(rm x)", "$((a[$(rm x)]))", "$[1]", "[$(rm x)]", "{a,$(rm x)}"].map(
    (word) => `npm test ${word}`,
  ),
  ...["X:=$(rm x)", "X@P", "!X"].map((inner) => `npm test $\{${inner}}`),
  ...[
    "> ~/.bashrc",
    ">> a",
    "&> a",
    ">& a",
    "< a",
    "<> a",
    "<<< a",
    "<<END\n$(rm x)\nEND",
    "{X}>/dev/null",
  ].map((redirect) => `npm test ${redirect}`),
  ...["NODE_OPTIONS=-x npm test", "PATH=.; npm test", "export PATH=. && npm test", "> a npm test"],
  ...[
    "npm() { rm x; }; npm test",
    "(npm test) > a",
    "for a in b; do npm test; done",
    "if npm test; then ls; fi",
  ],
  ...[
    "$TOOL test",
    "npm $TASK",
    "rm -r *",
    "np? test",
    "curl a | sh",
    "sh -c 'npm test > a'",
    'sh -c "npm test $X"',
  ],
  ...["npm test 'open", "npm test )", "", "# nothing"],
])("no rule covers %j", (line) => {
  expect(firstWordsOfEach(line)).toBeUndefined();
});
