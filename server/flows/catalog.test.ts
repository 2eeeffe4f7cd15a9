import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { findFlow, listFlows, validFlow } from "./catalog.ts";
import { readFlowFile } from "./flow-file.ts";
import { deleteFlow, saveFlow } from "./save-flow.ts";

const source = (description) => `description: ${description}\nsteps: {a: {run: x}}\n`;
const refusal = (code, text = "") =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
const own = () => listFlows(catalog).filter((entry) => entry.scope !== "builtin");
let root: string;
let project: string;
let global: string;
let catalog: { projectDir: string; dataDir: string };

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "catalog-"));
  catalog = { projectDir: join(root, "project"), dataDir: join(root, "data") };
  project = join(catalog.projectDir, ".needs-you", "flows");
  global = join(catalog.dataDir, "flows");
  for (const folder of [project, global]) mkdirSync(folder, { recursive: true });
});
afterEach(() => rmSync(root, { recursive: true }));

test("a project flow shadows a global one, and both are marked", () => {
  writeFileSync(join(project, "mine.yml"), source("project"));
  writeFileSync(join(global, "mine.yaml"), source("global"));
  expect(own()).toMatchObject([
    { name: "mine", scope: "project", overrides: "global", overridden_by: null },
    { name: "mine", scope: "global", overrides: null, overridden_by: "project" },
  ]);
  expect(findFlow(catalog, "mine").flow.description).toBe("project");
  expect(findFlow(catalog, "mine", "global").flow.description).toBe("global");
});

test("an edit shows at once, even one of the same size", () => {
  for (const description of ["one", "two", "six"]) {
    writeFileSync(join(project, "mine.yaml"), source(description));
    expect(findFlow(catalog, "mine").flow.description).toBe(description);
  }
});

test("each broken file shows its own error and hides no other flow", () => {
  const files = {
    "Bad Name.yaml": source("d"),
    "big.yaml": "#".repeat(300_000),
    "broken.yaml": "description: d\n",
    "good.yaml": source("d"),
    "latin.yaml": Buffer.from(source("café"), "latin1"),
    "twin.yaml": source("d"),
    "twin.yml": source("d"),
    ".good.yaml": "",
    "notes.md": "",
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(project, name), content);
  symlinkSync(join(project, "good.yaml"), join(project, "link.yaml"));
  mkdirSync(join(project, "folder.yaml"));
  expect(Object.fromEntries(own().map(({ name, errors }) => [name, errors[0]?.message]))).toEqual({
    "Bad Name": expect.stringContaining("rename the file"),
    big: "the file is larger than 256 KB",
    broken: '"steps" is required',
    folder: expect.stringContaining("a folder"),
    good: undefined,
    latin: expect.stringContaining("not UTF-8"),
    link: expect.stringContaining("symbolic link"),
    twin: "both twin.yaml and twin.yml exist; remove one",
  });
  expect(() => validFlow(findFlow(catalog, "broken"))).toThrow(refusal("invalid", "broken.yaml:1:1: "));
  expect(readFlowFile(join(root, "none.yaml")).errors[0].message).toBe("there is no such file");
});

test.each([".needs-you", ".needs-you/flows"])("a linked %s folder is neither read nor written", (linked) => {
  writeFileSync(join(global, "mine.yaml"), source("d"));
  rmSync(join(catalog.projectDir, linked), { recursive: true });
  symlinkSync(linked === ".needs-you" ? catalog.dataDir : global, join(catalog.projectDir, linked));
  expect(findFlow(catalog, "mine")).toMatchObject({ scope: "project", flow: null, source: "" });
  const save = { name: "new", scope: "project", source: source("d"), replaces: null };
  expect(() => saveFlow(catalog, save)).toThrow(refusal("invalid", "symbolic link"));
});

test("an unknown name gets the likely one, and no name leaves the folder", () => {
  writeFileSync(join(global, "deploy.yaml"), source("d"));
  writeFileSync(join(catalog.dataDir, "outside.yaml"), source("d"));
  expect(() => findFlow(catalog, "depoly")).toThrow(refusal("not_found", 'did you mean "deploy"?'));
  expect(() => findFlow(catalog, "../outside")).toThrow(refusal("not_found"));
  expect(() => deleteFlow(catalog, { name: "../outside", scope: "global" })).toThrow(refusal("invalid"));
});

test("a save never overwrites what the writer has not seen", () => {
  const save = (text, replaces) =>
    saveFlow(catalog, { name: "mine", scope: "project", source: text, replaces });
  rmSync(project, { recursive: true });
  const first = save(source("first"), null);
  expect(() => save(source("again"), null)).toThrow(refusal("conflict"));
  expect(() => save("steps: {}", first.hash)).toThrow(refusal("invalid", "mine.yaml:1:1: "));
  const second = save(source("second"), first.hash);
  writeFileSync(second.path, source("on disk"));
  expect(() => save(source("third"), second.hash)).toThrow(refusal("conflict"));
  expect(() => deleteFlow(catalog, second)).toThrow(refusal("conflict"));
  expect(readFileSync(second.path, "utf8")).toBe(source("on disk"));
  deleteFlow(catalog, findFlow(catalog, "mine"));
  expect(readdirSync(project)).toEqual([]);
});

test("a built-in flow cannot be changed", () => {
  expect(() => deleteFlow(catalog, { name: "ship", scope: "builtin" })).toThrow(
    refusal("invalid", "built-in"),
  );
});
