import { randomBytes } from "node:crypto";
import type { Attachment } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { oneLine } from "../text/shorten.ts";

/** The formats that every agent takes, and that a browser shows without running anything. SVG is neither. */
const signatures = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
};

export function imageTypeOf(bytes: Buffer): string | null {
  const start = bytes.toString("hex", 0, 12);
  return Object.entries(signatures).find(([, signature]) => signature.test(start))?.[0] ?? null;
}

/** The name becomes a file's name on disk and a line of a prompt. */
function checkName(given: string): string {
  const name = given.replace(/^.*[/\\]/s, "").trim();
  if (/^\.{0,2}$/.test(name)) throw new Refusal("invalid", "Name the file, as in `?name=screenshot.png`.");
  if (/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/u.test(name))
    throw new Refusal("invalid", "A file's name must be one line of text.");
  if (Buffer.byteLength(name) > 255) throw new Refusal("invalid", "A file's name can be at most 255 bytes.");
  return name;
}

const select = { id: true, name: true, image: true, size: true };

export async function saveAttachment(store: Store, name: string, bytes: Buffer): Promise<Attachment> {
  const data = {
    id: randomBytes(12).toString("hex"),
    name: checkName(name),
    image: imageTypeOf(bytes),
    size: bytes.length,
    createdAt: new Date(),
    bytes: new Uint8Array(bytes),
  };
  return store.db.prisma.attachment.create({ data, select });
}

/** In the order given. Undefined for none, so that states and events without attachments do not mention them. */
export async function findAttachments(store: Store, ids: string[] = []): Promise<Attachment[] | undefined> {
  if (ids.length === 0) return undefined;
  const rows = await store.db.prisma.attachment.findMany({ where: { id: { in: ids.filter(isId) } }, select });
  return [...new Set(ids)].map((id) => {
    const row = rows.find((each) => each.id === id);
    if (row) return row;
    throw new Refusal(
      "invalid",
      `There is no attachment "${oneLine(id, 40)}", or it has expired. Attach the file again.`,
    );
  });
}

export async function readAttachment(store: Store, id: string) {
  return isId(id) ? store.db.prisma.attachment.findUnique({ where: { id } }) : null;
}

const isId = (text: string) => /^[0-9a-f]{24}$/.test(text);
