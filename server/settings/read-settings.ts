import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { type Document, isMap, isScalar, parseDocument, stringify } from "yaml";
import { messageOf, Refusal } from "../errors.ts";
import { formatProblem, inFileOrder, type Report } from "../flows/yaml/problem.ts";
import { checkShape, shapeOf } from "../flows/yaml/shape.ts";
import { decodeText, stampOf } from "../flows/yaml/text-file.ts";
import { YamlFile } from "../flows/yaml/yaml-file.ts";
import { checkEffect } from "./check-effect.ts";
import { type Settings, settingsSchema } from "./settings.ts";

const shape = shapeOf(settingsSchema);

function settingsPath(dataDir: string): string {
  return join(dataDir, "config.yaml");
}

export function parseSettings(source: string, path: string): Settings {
  const file = new YamlFile(source, shape);
  const problems = [...file.problems];
  const report: Report = (...where) => problems.push(file.problemAt(...where));
  const settings = file.data === undefined ? undefined : checkShape(settingsSchema, shape, file.data, report);
  if (settings) checkEffect(settings, report);
  if (settings && problems.length === 0) return settings;
  const lines = inFileOrder(problems).map((problem) =>
    formatProblem(path, { ...problem, message: withoutSecrets(problem.message) }),
  );
  throw new Refusal("invalid", lines.join("\n"));
}

/** A typo such as `token:abc` or `KEY=abc` makes a secret part of a key, which the error would quote. */
function withoutSecrets(message: string): string {
  return message.replace(/"(\w+[:=])[^"]+"/g, '"$1…"').replace(/"([\w-]{4})[\w-]{20,}"/g, '"$1…"');
}

function readSource(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw new Refusal("invalid", `${path}:1:1: ${messageOf(error)}`);
  }
}

/** Returns the settings as they are on disk now, at the cost of one stat while the file stays the same. */
export function settingsReader(dataDir: string): () => Settings {
  const path = settingsPath(dataDir);
  let last: { stamp: string | null; source: string; settings: Settings } | undefined;
  return () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    const stamp = stats ? stampOf(stats) : "missing";
    if (stamp !== null && last?.stamp === stamp) return last.settings;
    const source = readSource(path);
    last = { stamp, source, settings: last?.source === source ? last.settings : parseSettings(source, path) };
    return last.settings;
  };
}

/** Sets one value, or removes it when given undefined. The rest of the file stays as it was typed. */
export function updateSettings(dataDir: string, keys: string[], value: unknown): Settings {
  const path = settingsPath(dataDir);
  const before = readSource(path);
  // With every scalar read as text, an id such as 007 is written back as typed.
  const document = parseDocument(before, { schema: "failsafe" });
  if (document.errors.length > 0) parseSettings(before, path);
  if (value === undefined) {
    if (document.hasIn(keys)) document.deleteIn(keys);
  } else {
    for (let depth = 0; depth < keys.length; depth++) {
      requireSection(document, keys.slice(0, depth), path);
    }
    const node = parseDocument(stringify(value), { schema: "failsafe" }).contents;
    const old = document.getIn(keys, true);
    if (node && isScalar(old)) node.comment = old.comment;
    document.setIn(keys, node);
  }
  const source = document.toString({ lineWidth: 0 });
  const settings = parseSettings(source, path);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, source, { mode: 0o600 });
  return settings;
}

function requireSection(document: Document, keys: string[], path: string): void {
  const node = document.getIn(keys, true);
  if (isMap(node)) return;
  if (node && !(isScalar(node) && /^(|~|null)$/.test(String(node.value)))) {
    const what = keys.join(".") || "the file";
    throw new Refusal("invalid", `${path}: ${what} is not a plain map of keys and values; edit it by hand.`);
  }
  const section = document.createNode({});
  if (isScalar(node)) section.commentBefore = node.comment;
  document.setIn(keys, section);
}
