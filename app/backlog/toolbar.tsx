import { Play, Plus } from "lucide-react";
import { useState } from "react";
import { useMe } from "../client/me";
import { Button } from "../ui/button";
import { loadLater } from "../ui/load-later";

const AddDialog = loadLater(async () => (await import("./add-dialog")).AddDialog);
const StartAllDialog = loadLater(async () => (await import("./start-all-dialog")).StartAllDialog);

/** At the top of the Backlog column. `project` is the board's filter. */
export function BacklogToolbar({ project, isEmpty }: { project?: number; isEmpty: boolean }) {
  const { canAct } = useMe();
  const [open, setOpen] = useState<"add" | "start" | null>(null);
  const close = () => setOpen(null);
  if (!canAct) return null;
  return (
    <div className="flex gap-1.5 max-xl:mb-2 max-xl:*:[button]:grow xl:px-1.5 xl:pb-1.5 xl:group-data-rail/column:px-0">
      <Button className="px-1.5! text-xs!" aria-label="Add to the backlog" onClick={() => setOpen("add")}>
        <Plus /> <span className="group-data-rail/column:hidden">Add</span>
      </Button>
      {!isEmpty && (
        <Button className="px-1.5! text-xs!" onClick={() => setOpen("start")}>
          <Play /> Start all
        </Button>
      )}
      {open === "add" && <AddDialog onClose={close} />}
      {open === "start" && <StartAllDialog project={project} onClose={close} />}
    </div>
  );
}
