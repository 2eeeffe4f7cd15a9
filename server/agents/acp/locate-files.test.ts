import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder, writeFiles } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { updateSettings } from "../../settings/read-settings.ts";
import { locateFiles } from "./locate-files.ts";

test("only words that look like paths, and name a file, are changed", () => {
  const [first, second] = [tempFolder(), tempFolder()];
  writeFiles(first, { "a.mjs": "", node: "", acp: "" });
  writeFiles(second, { "a.mjs": "", "bin/run": "" });
  const same = ["acp", "--a.mjs", "a.mjs/below", "gpt-4.1", ".", `${"x".repeat(300)}.txt`];
  expect(locateFiles(["node", "a.mjs", ...same], [first, second])).toEqual([
    "node",
    join(first, "a.mjs"),
    ...same,
  ]);
  expect(locateFiles(["./bin/run"], [first, second])).toEqual([join(second, "bin/run")]);
});

test.each(["dataDir", "projectDir"])(
  "a flow run in a worktree finds an agent's script in %s",
  async (folder) => {
    const server = await startServer({
      flows: { flow: { steps: { work: { prompt: "Work" } } } },
      script: [{ do: [{ report: { result: "found" } }] }],
      git: true,
    });
    const [node, script, ...args] = server.agent.command;
    writeFileSync(join(server[folder], "my-agent.mjs"), `import ${JSON.stringify(script)};`);
    updateSettings(server.dataDir, ["agents", "scripted", "command"], [node, "my-agent.mjs", ...args]);
    updateSettings(server.dataDir, ["access", "read"], [script]);
    await server.until(await server.start("flow"), { status: "done", result: "found" });
  },
);
