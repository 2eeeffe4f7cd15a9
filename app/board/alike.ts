import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { isWaiting, type Waiting } from "../cards/use-act";

/** For each card that asks a question, the other cards that ask the same. */
export function alikeIn(cards: FlowRunSummary[]): (card: FlowRunSummary) => Waiting[] | undefined {
  const asking = cards.filter(isWaiting).filter(({ needs_you }) => needs_you.cause === "question");
  const keyOf = ({ needs_you: wait }: FlowRunSummary) =>
    JSON.stringify([wait?.cause, wait?.question, wait?.options]);
  const groups = Map.groupBy(asking, keyOf);
  return (card) => {
    const others = groups.get(keyOf(card))?.filter(({ id }) => id !== card.id);
    return others?.length ? others : undefined;
  };
}
