import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { program } from "../../../test/serve.ts";
import { startServer } from "../../../test/server.ts";

test("the backlog is filled, edited, ordered and started from the command line", async () => {
  const args = { task: { required: true }, check: { default: "make" } };
  const server = await startServer({ flows: { ticket: { args, steps: { review: { ask: "Merge?" } } } } });
  const env = { ...process.env, NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token };
  const cli = async (words: string) =>
    (
      await promisify(execFile)(process.execPath, [program, ...words.split(" ")], {
        env,
        cwd: server.projectDir,
      })
    ).stdout;
  writeFileSync(join(server.projectDir, "list.md"), "- One\n- Two\n");

  await cli("backlog add list.md check=true");
  expect(await cli("run ticket task=Three --after 1,2 --title Last")).toContain("to the backlog");
  await cli("backlog edit 2 task=Second");
  expect((await server.get(2)).args).toEqual({ task: "Second", check: "true" });
  await cli("backlog move 1");
  expect(await cli("backlog")).toMatch(/Second +held\n3 +ticket +Last +after #1, #2\n1 +ticket +One +held/);
  expect(await cli("backlog start 1 --at 2999-01-01T22:00")).toContain("is in the backlog: starts at");
  expect(await cli("backlog start --all")).toBe("Released 2 flow runs\n");
  await server.waitAt(1);
});
