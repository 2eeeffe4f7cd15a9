import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { Option } from "commander";
import { messageOf, Refusal } from "../../errors.ts";
import { formatLimit, limits } from "../../limits.ts";
import { postBytes } from "./api.ts";

export const attachOption = () =>
  new Option("--attach <file>", "an image or file for the agent; repeat it for more").argParser(
    (file, earlier: string[] = []) => [...earlier, file],
  );

/** Returns the ids of the files, or undefined for none. */
export async function upload(files: string[] | undefined): Promise<string[] | undefined> {
  if (!files) return undefined;
  const ids: string[] = [];
  for (const file of files) {
    const refuse = (why: unknown): never => {
      throw new Refusal("invalid", `Cannot attach ${file}: ${messageOf(why)}`);
    };
    if ((await stat(file).catch(refuse)).size > limits.attachment)
      refuse(`an attachment can be at most ${formatLimit(limits.attachment)}.`);
    const path = `/attachments?${new URLSearchParams({ name: basename(file) })}`;
    ids.push((await postBytes<{ id: string }>(path, await readFile(file).catch(refuse))).id);
  }
  return ids;
}
