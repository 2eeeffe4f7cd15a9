import { existsSync } from "node:fs";
import { execa } from "execa";

/** The disk space that folders take together. A file with several hard links counts once. */
export async function bytesIn(folders: string[]): Promise<number> {
  const present = folders.filter((folder) => existsSync(folder));
  if (present.length === 0) return 0;
  // Files come and go while it counts, which `du` reports as a failure.
  const { stdout } = await execa("xargs", ["-0", "du", "-sk"], { input: present.join("\0"), reject: false });
  return stdout.split("\n").reduce((sum, line) => sum + (Number.parseInt(line, 10) || 0), 0) * 1024;
}
