import { lstatSync } from "node:fs";
import { isAbsolute, join, normalize, sep } from "node:path";
import { messageOf } from "../errors.ts";
import { formatLimit, limits } from "../limits.ts";
import { quote } from "../text/wording.ts";
import { entriesOf, stepEntriesIn } from "./check/draft.ts";
import type { Flow } from "./flow.ts";
import type { Json } from "./json.ts";
import { withInnerSteps } from "./step-kinds.ts";
import type { Report } from "./yaml/problem.ts";
import { decodeText, readBytes } from "./yaml/text-file.ts";

/** Returns the text of a `prompt_file`, or throws an error that says why it cannot. */
export type PromptReader = (path: string) => string;

/** Reads from the first of these flows folders that has the file. */
export function promptsIn(...folders: string[]): PromptReader {
  return (path) => {
    const parts = normalize(path).split(sep);
    if (isAbsolute(path) || parts[0] === "..") throw new Error("it must be inside the flows folder");
    const statOf = (...names: string[]) => lstatSync(join(...names), { throwIfNoEntry: false });
    const folder = folders.find((each) => statOf(each, path));
    if (folder === undefined) throw new Error("there is no such file in the flows folder");
    if (parts.some((_, index) => statOf(folder, ...parts.slice(0, index + 1))?.isSymbolicLink()))
      throw new Error("it is behind a symbolic link; put the file itself here");
    return decodeText(readBytes(join(folder, path), false)).replaceAll("\r\n", "\n");
  };
}

/** The prompt files that a checked flow has a copy of, by path. */
export function promptsOf({ steps }: Flow): Record<string, string> {
  const all = steps.flatMap(withInnerSteps);
  return Object.fromEntries(
    all.flatMap((step) =>
      step.kind === "prompt" && step.prompt_file ? [[step.prompt_file, step.prompt]] : [],
    ),
  );
}

export function promptsFrom(copies: Record<string, string> = {}): PromptReader {
  return (path) => (Object.hasOwn(copies, path) ? (copies[path] as string) : promptsIn()(path));
}

/**
 * Gives each step with a `prompt_file` that file's text as its `prompt`. Returns a function that makes a report
 * about such a prompt point to the `prompt_file` key, with the line in that file.
 */
export function insertPrompts(data: Json, read: PromptReader, error: Report): (report: Report) => Report {
  const inserted = new Map<string, { file: string; text: string }>();
  let size = 0;
  for (const { path, entry, replace } of stepEntriesIn(entriesOf(entriesOf(data).steps))) {
    const file = entry.prompt_file;
    if (typeof file !== "string" || !file.trim()) continue;
    const at = [...path, "prompt_file"];
    let text = "(unread)";
    try {
      if (entry.prompt !== undefined) throw new Error('the step also has a "prompt"; keep one of the two');
      if (size <= limits.promptFiles) text = read(file);
      size += text.length;
      if (size > limits.promptFiles)
        throw new Error(`a flow's prompt files together may hold ${formatLimit(limits.promptFiles)}`);
    } catch (problem) {
      error(at, `cannot use ${quote(file)}: ${messageOf(problem)}`);
    }
    replace({ prompt: text, ...entry });
    if (entry.prompt === undefined) inserted.set([...path, "prompt"].join("."), { file, text });
  }
  return (report) => (path, message, spot) => {
    const prompt = inserted.get(path.join("."));
    if (!prompt) return report(path, message, spot);
    const line = typeof spot === "number" ? `:${prompt.text.slice(0, spot).split("\n").length}` : "";
    report([...path.slice(0, -1), "prompt_file"], `${prompt.file}${line}: ${message}`);
  };
}
