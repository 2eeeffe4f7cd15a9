import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { nameOf } from "../cards/name-of";
import { trpc } from "../client/api";
import { touches, useLiveQuery } from "../client/live";
import { Dialog } from "../ui/dialog";
import { toast } from "../ui/toast";
import { MessageBox } from "./message-box";
import { PauseButton } from "./pause-button";

export function OpenMessageDialog({ opened, close }: { opened: FlowRunSummary; close: () => void }) {
  const { id } = opened;
  const options = trpc.flowRuns.overview.queryOptions({ id }, { gcTime: 0 });
  const flowRun = useLiveQuery(options, touches(id)).data ?? opened;
  return (
    <Dialog title={nameOf(flowRun)} onClose={close}>
      <MessageBox
        flowRun={flowRun}
        onSent={(to) => {
          if (to.id === id) toast(`Message sent · ${nameOf(to)}`);
          close();
        }}
      />
      <PauseButton flowRun={flowRun} variant="ghost" className="-mt-2 -ml-2.5 self-start" onPaused={close} />
    </Dialog>
  );
}
