import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function writeInto(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export function copyIfPresent(from: string, to: string): void {
  const filter = (path: string) => !path.endsWith(".sample") && existsSync(path);
  if (existsSync(from) && from !== "/dev/null")
    cpSync(from, to, { recursive: true, dereference: true, filter });
}

/** Unlike `textOf`, it throws if the file is there but cannot be read. */
export function readIfPresent(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}
