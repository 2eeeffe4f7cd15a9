import { loadLater } from "../ui/load-later";
import type { Props } from "./attachment-items";

const AttachmentItems = loadLater(async () => (await import("./attachment-items")).AttachmentItems);

/** Shows the files, if there are any. Most cards have none, and so load no code for them. */
export function AttachmentList({ files = [], ...rest }: Partial<Props>) {
  return files.length > 0 && <AttachmentItems files={files} {...rest} />;
}
