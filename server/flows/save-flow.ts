import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Refusal } from "../errors.ts";
import { byteLength, limits } from "../limits.ts";
import { quote } from "../text/wording.ts";
import {
  type Catalog,
  type CatalogEntry,
  type FlowScope,
  filesNamed,
  findFlow,
  folderOf,
  linkedFolder,
  validFlow,
} from "./catalog.ts";
import { readFlowFile } from "./flow-file.ts";
import { FLOW_NAME, FLOW_NAME_RULE } from "./flow-name.ts";
import { parseFlow } from "./parse-flow.ts";
import { promptsIn } from "./prompt-files.ts";
import { TOO_LARGE } from "./yaml/text-file.ts";

type Target = { name: string; scope: FlowScope };

/** `replaces` is the hash of the file as the writer last saw it, or null for a new flow. */
export type Save = Target & { source: string; replaces: string | null };

function locate(
  catalog: Catalog,
  { name, scope }: Target,
): { folder: string; path: string; exists: boolean } {
  if (!FLOW_NAME.test(name))
    throw new Refusal("invalid", `${quote(name)} is not a valid name: ${FLOW_NAME_RULE}.`);
  if (scope === "builtin") {
    throw new Refusal(
      "invalid",
      "A built-in flow cannot be changed. Save a project or global flow with the same name.",
    );
  }
  const folder = folderOf(catalog, scope);
  if (folder.link) throw new Refusal("invalid", `${linkedFolder(folder.link)}.`);
  const [found] = filesNamed(folder, name);
  return { folder: folder.path, path: found?.path ?? join(folder.path, `${name}.yaml`), exists: !!found };
}

function requireUnchanged(path: string, seen: string): void {
  if (readFlowFile(path, { followLinks: false }).hash === seen) return;
  throw new Refusal("conflict", `${path} has changed or gone since you read it. Look at it again first.`);
}

/** Refuses just as `saveFlow` would, and writes nothing. Returns where the file would go. */
export function checkSave(catalog: Catalog, save: Save): { folder: string; path: string } {
  const { folder, path, exists } = locate(catalog, save);
  if (byteLength(save.source) > limits.flowFile)
    throw new Refusal("too_large", `${save.name}.yaml: ${TOO_LARGE}`);
  validFlow({ ...parseFlow(save.source, promptsIn(folder)), path: `${save.name}.yaml` });
  if (save.replaces !== null) requireUnchanged(path, save.replaces);
  else if (exists) throw new Refusal("conflict", `${path} already exists. Edit it, or choose another name.`);
  return { folder, path };
}

/** Synchronous, so that no other save comes between the check and the write. */
export function saveFlow(catalog: Catalog, save: Save): CatalogEntry {
  const { folder, path } = checkSave(catalog, save);
  mkdirSync(folder, { recursive: true });
  writeFileAtomic.sync(path, save.source);
  return findFlow(catalog, save.name, save.scope);
}

/** With a `hash`, refuses when the file has changed since. */
export function deleteFlow(catalog: Catalog, target: Target & { hash?: string | null }): void {
  const { path, exists } = locate(catalog, target);
  if (!exists)
    throw new Refusal("not_found", `There is no ${target.scope} flow named ${quote(target.name)}.`);
  if (target.hash) requireUnchanged(path, target.hash);
  rmSync(path);
}
