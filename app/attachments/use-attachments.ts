import { type ClipboardEvent, type DragEvent, useState } from "react";
import type { Attachment } from "@/server/engine/state.ts";
import { messageOf } from "@/server/errors.ts";
import { formatLimit, limits } from "@/server/limits.ts";
import { fetchFromServer } from "../client/api";
import { useDraft } from "../client/draft";

async function upload(file: File): Promise<Attachment> {
  if (file.size > limits.attachment)
    throw new Error(`An attachment can be at most ${formatLimit(limits.attachment)}.`);
  const reply = await fetchFromServer(
    `/api/attachments?${new URLSearchParams({ name: file.name || "image" })}`,
    {
      method: "POST",
      headers: { "content-type": "application/octet-stream" },
      body: file,
    },
  );
  const body = await reply
    .json()
    .catch(() => ({ message: `A proxy refused it with status ${reply.status}.` }));
  if (!reply.ok) throw new Error(body.message);
  return body;
}

/** The files of one form. Each is uploaded at once, and kept like the rest of a draft. */
export function useAttachments(draftName: string) {
  const [draft, save] = useDraft<Attachment[]>(`${draftName}:files`);
  const files = draft ?? [];
  const [uploading, setUploading] = useState(0);
  const [error, setError] = useState<string>();

  const set = (next: Attachment[]) => save(next.length > 0 ? next : null);

  async function add(chosen: File[]) {
    if (files.length + uploading + chosen.length > limits.attachments)
      return setError(`At most ${limits.attachments} files can be attached.`);
    setError(undefined);
    setUploading((count) => count + chosen.length);
    for (const file of chosen) {
      await upload(file).then(
        (stored) => save((now) => [...(now ?? []), stored]),
        (cause) => setError(`${file.name} was not attached. ${messageOf(cause)}`),
      );
      setUploading((count) => count - 1);
    }
  }

  function take(event: ClipboardEvent | DragEvent, data: DataTransfer) {
    if (data.files.length === 0) return;
    event.preventDefault();
    void add([...data.files]);
  }

  return {
    files,
    ids: files.length > 0 ? files.map(({ id }) => id) : undefined,
    uploading: uploading > 0,
    error,
    add,
    set,
    /** For the form, so that it takes pasted and dropped files. */
    target: {
      onPaste(event: ClipboardEvent) {
        // An office program adds a picture of the text that was copied.
        if (!event.clipboardData.types.includes("text/rtf")) take(event, event.clipboardData);
      },
      onDrop: (event: DragEvent) => take(event, event.dataTransfer),
      onDragOver: (event: DragEvent) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
    },
  };
}

export type Attaching = ReturnType<typeof useAttachments>;
