import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";

const BLOCK_BYTES = 256 * 1024;
/** Blocks overlap by the longest secret in base64, so that each is whole in one of them. */
const OVERLAP = 96 * 1024;

/** The contents of the Git LFS file that these lines of a pointer name, in blocks. Nothing for other lines. */
export async function* lfsText(gitDir: string, lines: string[]): AsyncGenerator<string> {
  for (const line of lines) {
    const oid = /^oid sha256:([\da-f]{64})\r?$/.exec(line)?.[1];
    const path = oid && join(gitDir, "lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid);
    // What is not here cannot be uploaded either.
    if (!path || !existsSync(path)) continue;
    let block = "";
    for await (const piece of createReadStream(path, { encoding: "utf8", highWaterMark: BLOCK_BYTES })) {
      block = block.slice(-OVERLAP) + piece;
      yield block;
    }
  }
}
