import { useMutation } from "@tanstack/react-query";
import { MonitorPlay } from "lucide-react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { api } from "../client/api";
import { useMe } from "../client/me";
import { useProjects } from "../client/projects";
import { Button } from "../ui/button";

async function openIn(tab: Window | null, id: number): Promise<void> {
  if (!tab) throw new Error("The browser blocked the preview's tab. Allow pop-ups for this site.");
  tab.opener = null;
  try {
    tab.location.replace((await api.previews.open.mutate({ id })).url);
  } catch (error) {
    tab.close();
    throw error;
  }
}

/** Shows where the project has a preview command. `small` is for a card. */
export function PreviewButton({
  flowRun: { id, project_id },
  small,
}: {
  flowRun: FlowRunSummary;
  small?: boolean;
}) {
  const { canAct } = useMe();
  const project = useProjects().data?.items.find((each) => each.id === project_id);
  const open = useMutation({ mutationFn: (tab: Window | null) => openIn(tab, id) });
  if (!canAct || !project?.preview) return null;
  // A browser opens a tab only during the press itself.
  const onClick = () => open.mutate(window.open());
  return small ? (
    <button
      type="button"
      onClick={onClick}
      className="relative flex min-h-6 items-center gap-x-1.5 rounded text-xs text-muted hover:text-ink touch:min-h-11"
    >
      <MonitorPlay className="size-3.5" /> <span className="link">Preview</span>
    </button>
  ) : (
    <Button onClick={onClick}>
      <MonitorPlay /> Preview
    </Button>
  );
}
