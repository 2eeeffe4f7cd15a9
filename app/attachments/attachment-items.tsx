import { Download, File, X } from "lucide-react";
import { useState } from "react";
import type { Attachment } from "@/server/engine/state.ts";
import { Button, buttonClass } from "../ui/button";
import { Dialog } from "../ui/dialog";

const addressOf = ({ id }: Attachment) => `/api/attachments/${id}`;

export type Props = {
  files: Attachment[];
  label?: string;
  large?: boolean;
  onRemove?(file: Attachment): void;
};

/** Images as thumbnails that open, and other files as downloads. */
export function AttachmentItems({ files, label = "Attachments", large, onRemove }: Props) {
  const [shown, setShown] = useState<Attachment>();
  const [gone, setGone] = useState<string[]>([]);
  return (
    <>
      <ul aria-label={label} className="relative flex min-w-0 flex-wrap items-center gap-1.5">
        {files.map((file) => (
          <li key={file.id} className="flex min-w-0 items-center">
            {file.image && !gone.includes(file.id) ? (
              <button type="button" title={file.name} className="rounded-md" onClick={() => setShown(file)}>
                {/* biome-ignore lint/performance/noImgElement: the pages are static, with no image server */}
                <img
                  src={addressOf(file)}
                  alt={file.name}
                  loading="lazy"
                  onError={() => setGone((ids) => [...ids, file.id])}
                  className={`${large ? "h-24 w-36" : "size-12"} rounded-md border object-cover object-top`}
                />
              </button>
            ) : (
              <a href={addressOf(file)} download className={`${buttonClass()} min-w-0 shrink! font-normal`}>
                <File /> <span className="truncate">{file.name}</span>
              </a>
            )}
            {onRemove && (
              <Button
                variant="ghost"
                square
                aria-label={`Remove ${file.name}`}
                onClick={() => onRemove(file)}
              >
                <X />
              </Button>
            )}
          </li>
        ))}
      </ul>
      {shown && (
        <Dialog wide title={shown.name} onClose={() => setShown(undefined)}>
          {/* biome-ignore lint/performance/noImgElement: the pages are static, with no image server */}
          <img
            src={addressOf(shown)}
            alt={shown.name}
            className="mx-auto mb-3 max-w-full rounded-md border"
          />
          <a href={addressOf(shown)} download className={buttonClass()}>
            <Download /> Download
          </a>
        </Dialog>
      )}
    </>
  );
}
