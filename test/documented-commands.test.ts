import { globSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { Command } from "commander";
import { execa } from "execa";
import { split } from "shlex";
import { expect, test } from "vitest";
import { commands } from "../server/cli/commands.ts";
import { parseFlowCommand, parseFlowWords } from "../server/flows/flow-command.ts";
import { readFlowFile } from "../server/flows/flow-file.ts";
import { startServer } from "./server.ts";

const builtIns = globSync("flows/*.yaml").map((file) => ({
  name: basename(file, ".yaml"),
  args: readFlowFile(file).flow.args,
}));

/** The lines of every code block, with those that a backslash continues joined. */
const lines = globSync(["README.md", "docs/*.md"]).flatMap((page) =>
  [...readFileSync(page, "utf8").matchAll(/^ *```.*\n([\s\S]*?)^ *```/gm)].flatMap(([, block]) =>
    block
      .replaceAll("\\\n", "")
      .split("\n")
      .map((line) => ({ page, line: line.trim() })),
  ),
);

const examples = (pattern) =>
  lines.flatMap(
    ({ page, line }) =>
      pattern
        .exec(line)
        ?.slice(1, 2)
        .map((text) => ({ page, text })) ?? [],
  );

/** Up to where the shell would end the command. */
const COMMAND =
  /(?:^(?:\$ |npx |[A-Z_]+=\S+ )*|\$\(|&& |ExecStart=\S*\/)needs-you ((?:"[^"]*"|'[^']*'|[^"'#|&;<>)])+)/;

test.each(examples(/^(\/flow .*)/))("$page: $text starts a built-in flow", ({ text }) => {
  expect(parseFlowCommand(text, builtIns)).toMatchObject({ problems: [], missing: [] });
});

test.each(examples(COMMAND))("$page: needs-you $text is a command line that works", async ({ text }) => {
  const [typed, ...words] = split(text.replace(/\$\(.*?\)/g, "1"));
  const [name, entry] =
    Object.entries(commands).find(([name, { aliases = [] }]) => [name, ...aliases].includes(typed)) ?? [];
  expect(name).toBeDefined();
  const command = new Command(name).exitOverride();
  (await entry.load()).define(command);
  for (const each of command.commands.length > 0 ? command.commands : [command]) each.action(() => {});
  command.parse(words, { from: "user" });
  if (name === "run")
    expect(parseFlowWords(command.args, builtIns)).toMatchObject({ problems: [], missing: [] });
});

test("the command line's page names every client command", () => {
  const page = readFileSync("docs/cli.md", "utf8");
  const clients = Object.keys(commands).filter((name) => commands[name].client);
  expect(clients.filter((name) => !new RegExp(`\`${name}[ \`]`).test(page))).toEqual([]);
});

test("the API page's curl example starts a flow run", async () => {
  const { url, token } = await startServer({ runner: false });
  const [{ text }] = examples(/^(curl .*\$NEEDS_YOU_URL\/api\/flow-runs .*)/).filter(
    ({ page }) => page === "docs/api.md",
  );
  const env = { NEEDS_YOU_URL: url, NEEDS_YOU_TOKEN: token, no_proxy: "*" };
  const { stdout } = await execa("sh", ["-c", text], { env });
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, status: "running" });
});

test("every command that the docs name in a sentence exists", () => {
  const named = globSync(["README.md", "docs/*.md"]).flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/`needs-you ([a-z][a-z-]*)/g)].map(([, name]) => name),
  );
  expect(named.filter((name) => name !== "help" && !(name in commands))).toEqual([]);
});
