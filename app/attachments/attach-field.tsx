import { Paperclip } from "lucide-react";
import { useEffect, useRef } from "react";
import { Button } from "../ui/button";
import { InlineError } from "../ui/field";
import { AttachmentList } from "./attachment-list";
import type { Attaching } from "./use-attachments";

/** The button that picks files, and those that a form has so far. A phone's picker also offers its camera. */
export function AttachField({ attaching: { files, uploading, error, add, set } }: { attaching: Attaching }) {
  const input = useRef<HTMLInputElement>(null);
  // A dialog around it would take the picker's `cancel` for its own.
  useEffect(() => input.current?.addEventListener("cancel", (event) => event.stopPropagation()), []);
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <div className="flex flex-wrap items-center gap-1.5">
        <Button
          variant="ghost"
          className="-ml-2.5 touch:-ml-3"
          busy={uploading}
          onClick={() => input.current?.click()}
        >
          <Paperclip /> Attach
        </Button>
        <span className="text-xs text-muted touch:hidden">or paste or drop a file</span>
        <input
          ref={input}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            void add([...(target.files ?? [])]);
            target.value = "";
          }}
        />
        <AttachmentList files={files} onRemove={(file) => set(files.filter((each) => each !== file))} />
      </div>
      <InlineError>{error}</InlineError>
    </div>
  );
}
