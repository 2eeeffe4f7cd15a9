import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { messageOf } from "../errors.ts";
import { type ParsedFlow, parseFlow, refusedFile } from "./parse-flow.ts";
import { promptsIn } from "./prompt-files.ts";
import { decodeText, readBytes } from "./yaml/text-file.ts";

/** `hash` is the SHA-256 of the file's bytes. A file that was not read has none, and an empty `source`. */
export type FlowFile = ParsedFlow & { source: string; hash: string | null };

export function unreadFile(reason: string): FlowFile {
  return { ...refusedFile(reason), source: "", hash: null };
}

/** Reads and checks one flow file. Whatever is wrong with it comes back in `errors`. */
export function readFlowFile(path: string, { followLinks = true } = {}): FlowFile {
  let hash: string | null = null;
  let source: string;
  try {
    const bytes = readBytes(path, followLinks);
    hash = createHash("sha256").update(bytes).digest("hex");
    source = decodeText(bytes);
  } catch (error) {
    return { ...unreadFile(messageOf(error)), hash };
  }
  return { ...parseFlow(source, promptsIn(dirname(path))), source, hash };
}
