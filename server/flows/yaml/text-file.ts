import { closeSync, constants, fstatSync, openSync, readFileSync, type Stats } from "node:fs";
import { messageOf } from "../../errors.ts";
import { SETTLED_MS } from "../../file-clock.ts";
import { formatLimit, limits } from "../../limits.ts";

export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("the file is not UTF-8 text; save it as UTF-8");
  }
}

/** Changes whenever the file does. Null while the file is too fresh for that to hold. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string | null {
  return Math.abs(Date.now() - ctimeMs) < SETTLED_MS ? null : `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

export const TOO_LARGE = `the file is larger than ${formatLimit(limits.flowFile)}`;

const reasons: Record<string, string> = {
  ENOENT: "there is no such file",
  EACCES: "the file may not be read",
  ELOOP: "the file is a symbolic link; put the file itself here",
};

/** For a flow or prompt file. Its errors say in plain words what is wrong. */
export function readBytes(path: string, followLinks: boolean): Buffer {
  let file: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    file = openSync(
      path,
      constants.O_RDONLY | constants.O_NONBLOCK | (followLinks ? 0 : constants.O_NOFOLLOW),
    );
    const stats = fstatSync(file);
    if (!stats.isFile())
      throw new Error(`this is ${stats.isDirectory() ? "a folder, " : ""}not a plain file`);
    if (stats.size > limits.flowFile) throw new Error(TOO_LARGE);
    return readFileSync(file);
  } catch (error) {
    throw new Error(reasons[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error));
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
