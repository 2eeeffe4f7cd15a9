import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { parseSettings, settingsReader, updateSettings } from "./read-settings.ts";

let dataDir: string;
let path: string;

beforeEach(() => {
  dataDir = mkdtempSync(join(tmpdir(), "settings-"));
  path = join(dataDir, "config.yaml");
});
afterEach(() => rmSync(dataDir, { recursive: true }));

function read(source) {
  writeFileSync(path, source);
  return settingsReader(dataDir)();
}

test("a missing file, an empty one and empty sections give the defaults", () => {
  const defaults = settingsReader(dataDir)();
  expect(defaults).toMatchObject({ agents: {}, concurrency: 4, sandbox: "required" });
  for (const source of ["", "# nothing\n", "---\n", "agents:\n  # mine: …\nchat:\n"])
    expect(read(source)).toEqual(defaults);
});

test("an edit shows at once", () => {
  const settings = settingsReader(dataDir);
  for (const concurrency of [1, 2, 3]) {
    writeFileSync(path, `concurrency: ${concurrency}`);
    expect(settings().concurrency).toBe(concurrency);
  }
});

test("numbers where text is wanted read as typed", () => {
  const { agents, chat, sandbox } = read(`sandbox: off
agents: {mine: {command: [run, 1.10, true], env: {PIN: 007}}}
chat: {groupme: {bot_id: 12e45, group_id: 12345678901234567890, secret: 0x1f, members: {0012: owner}}}`);
  expect(sandbox).toBe("off");
  expect(agents.mine).toEqual({ command: ["run", "1.10", "true"], env: { PIN: "007" } });
  expect(chat.groupme).toEqual({
    bot_id: "12e45",
    group_id: "12345678901234567890",
    secret: "0x1f",
    members: { "0012": "owner" },
  });
});

test("errors name the file, the place and the likely key, and echo no secret", () => {
  const message = `${path}:1:1: unknown key "concurency"; did you mean "concurrency"?
${path}:2:15: "slack" must be a map of keys and values, but is text; write it as in { bot_token: … }`;
  expect(() => read("concurency: 2\nchat: {slack: xoxb-1}")).toThrow(
    expect.objectContaining({ code: "invalid", message }),
  );
});

test("an update keeps comments and values as typed, and only the owner can read the file", () => {
  const before =
    "# Ours\nsandbox: required # for now\nagents:\n  mine:\n    env:\n      007: 1.10\nforges:\n";
  writeFileSync(path, before);
  updateSettings(dataDir, ["sandbox"], "off");
  expect(readFileSync(path, "utf8")).toBe(before.replace("required", "off"));
  expect(statSync(path).mode & 0o777).toBe(0o600);

  updateSettings(dataDir, ["forges", "git.example.com"], { kind: "gitea", token: "null" });
  updateSettings(dataDir, ["agents", "mine", "env", "007"], undefined);
  updateSettings(dataDir, ["models", "none"], undefined);
  updateSettings(dataDir, ["concurrency"], 8);
  const { forges, agents, concurrency } = settingsReader(dataDir)();
  expect({ forges, agents, concurrency }).toEqual({
    forges: { "git.example.com": { kind: "gitea", token: "null" } },
    agents: { mine: { env: {} } },
    concurrency: 8,
  });
});

test("an update starts a missing file, and keeps one that holds only comments", () => {
  updateSettings(dataDir, ["agents", "a", "command"], ["a"]);
  expect(readFileSync(path, "utf8")).toBe("agents:\n  a:\n    command:\n      - a\n");
  writeFileSync(path, "# Ours\n");
  updateSettings(dataDir, ["sandbox"], "off");
  expect(readFileSync(path, "utf8")).toMatch(/^# Ours\n+sandbox: off\n$/);
});

test("a bad update, or one of a broken file, changes nothing", () => {
  for (const [source, value] of [
    ["concurrency: 2\n", 0],
    ["agents: [\n", 2],
    ["- a\n", 2],
    ["just text\n", 2],
  ]) {
    writeFileSync(path, source);
    expect(() => updateSettings(dataDir, ["concurrency"], value)).toThrow(
      expect.objectContaining({ code: "invalid" }),
    );
    expect(readFileSync(path, "utf8")).toBe(source);
  }
});

test.each([
  [
    "public_url: https://example.com/needs-you",
    '1:13: "public_url" must be only https://example.com, with no path',
  ],
  ["public_url: https://example.com/?a=1", '"public_url" must be only'],
  ['forges: { "https://github.com": { kind: github, token: t } }', "named by its host alone"],
  [
    "agents: { a: { command: [a] } }\nmodels: { A: { url: 'http://a', model: m } }",
    'already the name of an entry in "agents"',
  ],
])("%j could have no effect, and is refused", (source, message) => {
  expect(() => parseSettings(source, "config.yaml")).toThrow(message);
});
