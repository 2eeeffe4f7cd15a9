import { expect, test } from "vitest";
import { createRepository, git, sh, writeFiles } from "../../../test/git.ts";
import { statusOf } from "./known-status.ts";

test("git is asked again after any change that could alter the status, and only then", async () => {
  const root = createRepository({ ".gitignore": "node_modules/\n", "src/a.txt": "one\n" });
  writeFiles(root, { "node_modules/left/index.js": "" });
  async function asksGit() {
    let asked = false;
    await statusOf(root, async () => {
      asked = true;
      const lines = git(root, "--no-optional-locks", "status", "--porcelain", "--ignored=matching").split(
        "\n",
      );
      return { ignored: lines.flatMap((line) => /^!! (.*)/.exec(line)?.[1] ?? []) };
    });
    return asked;
  }
  await asksGit();
  await asksGit();
  for (const [script, expected] of [
    ["cat src/a.txt; echo new > node_modules/left/index.js", false],
    ["cp -p src/a.txt node_modules; echo two > src/a.txt; touch -r node_modules/a.txt src/a.txt", true],
    ["chmod +x src/a.txt", true],
    ["git add src", true],
    ["git commit -qm Two", true],
    ["git switch -qc other", true],
    ["mkdir src/inner; ln -s nowhere src/inner/link", true],
    ["rm src/inner/link", true],
    [": > .gitignore", true],
    ["touch node_modules/left/now-seen.js", true],
    ["true", false],
  ]) {
    sh(root, script);
    expect([script, await asksGit()]).toEqual([script, expected]);
  }
});
