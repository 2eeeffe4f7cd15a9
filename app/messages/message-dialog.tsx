"use client";

import { MessageSquare } from "lucide-react";
import { useEffect } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { counted } from "@/server/text/counted.ts";
import { nameOf } from "../cards/words";
import { trpc } from "../client/api";
import { touches, useLiveQuery } from "../client/live";
import { useMe } from "../client/me";
import { createStore } from "../client/store";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { toast } from "../ui/toast";
import { MessageBox } from "./message-box";
import { PauseButton } from "./pause-button";

/** Kept outside the card, which is made anew each time that it moves to another column. */
const writingTo = createStore<FlowRunSummary | null>(null);
const close = () => writingTo.set(null);

/** Opens the message box from a card, and shows how many messages wait. */
export function MessageButton({ flowRun }: { flowRun: FlowRunSummary }) {
  const { canAct } = useMe();
  const count = flowRun.followed_by ? 0 : flowRun.messages.length;
  if (!canAct || !flowRun.message_effect) return null;
  const label = flowRun.message_effect === "follow_up" ? "Follow up" : "Message";
  return (
    <Button
      variant="ghost"
      square
      aria-label={count > 0 ? `${label}, ${counted(count, "message")} not delivered yet` : label}
      title={`${label} (W)`}
      data-key="w"
      className="relative -my-1 -mr-1 gap-1! self-center text-xs! tabular-nums touch:-my-3"
      onClick={() => writingTo.set(flowRun)}
    >
      <MessageSquare />
      {count > 0 && count}
    </Button>
  );
}

/** One for the whole board. */
export function MessageDialog() {
  const flowRun = writingTo.useValue();
  useEffect(() => close, []);
  return flowRun && <OpenMessageDialog key={flowRun.id} opened={flowRun} />;
}

function OpenMessageDialog({ opened }: { opened: FlowRunSummary }) {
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
