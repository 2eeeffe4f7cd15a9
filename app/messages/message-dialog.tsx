"use client";

import { MessageSquare } from "lucide-react";
import { useEffect } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { counted } from "@/server/text/counted.ts";
import { useMe } from "../client/me";
import { createStore } from "../client/store";
import { Button } from "../ui/button";
import { loadLater } from "../ui/load-later";

const OpenMessageDialog = loadLater(async () => (await import("./open-message-dialog")).OpenMessageDialog);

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
  return flowRun && <OpenMessageDialog key={flowRun.id} opened={flowRun} close={close} />;
}
