import clsx from "clsx";
import { memo, useLayoutEffect, useRef } from "react";
import { cameByKey } from "../cards/card-keys";
import { nameOf } from "../cards/name-of";
import { useClaimNews } from "../cards/owner";
import { useWait } from "../cards/use-wait";
import { loadLater } from "../ui/load-later";
import { InboxRow } from "./inbox-row";
import { goPast, goToCard, noteLeaving } from "./open-card";
import type { WaitingCard } from "./use-lanes";

const Pane = loadLater(async () => (await import("./pane")).Pane);

/** A wait in the inbox: its row and, while it is open, all the rest. */
export const InboxCard = memo(function InboxCard({ flowRun, open }: { flowRun: WaitingCard; open: boolean }) {
  const ref = useRef<HTMLElement>(null);
  const state = useWait(flowRun, () => {
    if (open && cameByKey() && ref.current) goPast(ref.current);
  });
  useClaimNews(flowRun);
  useLayoutEffect(() => {
    const card = ref.current;
    return () => void (card && noteLeaving(card));
  }, []);

  return (
    <article
      ref={ref}
      data-card
      data-wait={flowRun.needs_you.wait_id}
      data-open={open || undefined}
      data-acting={(state.acting.busy !== "propose" && state.acting.busy) || undefined}
      tabIndex={-1}
      aria-label={nameOf(flowRun)}
      className={clsx("group/card border-b outline-none", !open && "lg:data-acting:opacity-60")}
    >
      <InboxRow
        flowRun={flowRun}
        open={open}
        state={state}
        onOpen={() => ref.current && goToCard(ref.current)}
      />
      {open && <Pane flowRun={flowRun} state={state} />}
    </article>
  );
});
