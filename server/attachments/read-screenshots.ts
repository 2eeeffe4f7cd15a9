import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Checked } from "../agents/agent-task.ts";
import type { Attachment } from "../engine/state.ts";
import { messageOf } from "../errors.ts";
import { formatLimit, limits } from "../limits.ts";
import type { Boundary } from "../processes/boundary.ts";
import { startProcess } from "../processes/start-process.ts";
import type { Store } from "../store/store.ts";
import { imageTypeOf, saveAttachment } from "./attachments.ts";

/** Stores the images that an agent's report names. They are read inside its sandbox, where a link leads nowhere else. */
export async function readScreenshots(
  store: Store,
  boundary: Boundary,
  { cwd, signal }: { cwd: string; signal: AbortSignal },
  paths: string[],
): Promise<Checked<Attachment[]>> {
  const report: Attachment[] = [];
  for (const path of new Set(paths)) {
    const script = `[ -f "$1" ] && head -c ${limits.attachment + 1} "$1"`;
    const command = ["sh", "-c", script, "sh", resolve(cwd, path)];
    try {
      const { stdout, exited } = await startProcess(boundary, { command, cwd, signal });
      const [bytes, { code }] = await Promise.all([buffer(stdout), exited]);
      if (code !== 0) throw new Error("There is no such file in the workspace or the screenshots folder.");
      if (bytes.length > limits.attachment) throw new Error(`It is over ${formatLimit(limits.attachment)}.`);
      if (!imageTypeOf(bytes)) throw new Error("It is not a PNG, JPEG, GIF or WebP image.");
      report.push(await saveAttachment(store, path, bytes));
    } catch (error) {
      return { problem: `The screenshot ${path} cannot be attached. ${messageOf(error)}` };
    }
  }
  return { report };
}
