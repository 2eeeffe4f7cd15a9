import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Image } from "../agents/agent-task.ts";
import type { Attachment } from "../engine/state.ts";
import type { Store } from "../store/store.ts";
import { quoteLines } from "../text/quoting.ts";
import { readAttachment } from "./attachments.ts";

/** What one prompt may carry as images. Model services refuse larger requests, and the rest are still files. */
const IMAGE_BYTES = 15 * 1024 * 1024;

/** Holds one folder for each top flow run. It is outside every workspace, so nothing in it is ever committed. */
export const attachmentFoldersRoot = (dataDir: string) =>
  join(realpathSync(dataDir), "sandbox", "attachments");

/** An agent may read `given`, and write `screenshots`. Both exist before it starts, so that it sees later files. */
export function openAttachmentFolders({ dataDir }: Store, flowRunId: number) {
  const root = join(attachmentFoldersRoot(dataDir), String(flowRunId));
  const folders = { given: join(root, "given"), screenshots: join(root, "screenshots") };
  for (const folder of Object.values(folders)) mkdirSync(folder, { recursive: true });
  return folders;
}

/** Puts attachments in the folder. Returns the words that tell an agent of them, and the images to send along. */
export async function handOver(store: Store, folder: string, attachments: Attachment[] = []) {
  const [lines, images]: [string[], Image[]] = [[], []];
  let room = IMAGE_BYTES;
  for (const { id, name, image, size } of attachments) {
    const path = join(folder, id, name);
    if (!existsSync(path)) {
      const row = await readAttachment(store, id);
      if (!row) {
        lines.push(`${name} (it has expired)`);
        continue;
      }
      await mkdir(dirname(path), { recursive: true });
      await writeFileAtomic(path, Buffer.from(row.bytes), { fsync: false });
    }
    lines.push(path);
    if (!image || size > room) continue;
    room -= size;
    images.push({ type: "image", mimeType: image, data: await readFile(path, "base64") });
  }
  const lead =
    "A person attached these files. They are outside the workspace: copy one in only if the work needs it there.";
  return { words: lines.length > 0 ? ["## Attached files", lead, quoteLines(lines.join("\n"))] : [], images };
}
