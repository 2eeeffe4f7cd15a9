import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { runOn } from "../../test/command.ts";
import { tempFolder } from "../../test/git.ts";
import { program } from "../../test/serve.ts";

test("forge set reads the token from its input, list never prints it, and remove deletes it", async () => {
  const dataDir = tempFolder();
  const settings = () => readFileSync(join(dataDir, "config.yaml"), "utf8");
  const set = (input) =>
    execa(process.execPath, [program, "forge", "set", "Git.Example.com", "--data", dataDir], {
      input,
      reject: false,
      env: { DATABASE_URL: "" },
    });
  expect((await set("")).stderr).toContain("must be the token alone");
  expect((await set("a-token\n")).stdout).toBe("Saved git.example.com (Gitea or Forgejo)");
  expect(settings()).toContain("token: a-token");
  expect((await runOn({ dataDir }, "forge", "list")).stdout).toBe(
    "git.example.com  Gitea or Forgejo  https://git.example.com/api/v1",
  );
  await runOn({ dataDir }, "forge", "remove", "Git.Example.com");
  expect(settings()).not.toContain("a-token");
});
