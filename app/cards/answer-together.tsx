import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { counted } from "@/server/text/counted.ts";
import { useFilter } from "../board/filter";
import { api, trpc } from "../client/api";
import { useLiveQuery } from "../client/live";
import { Checkbox } from "../ui/field";
import { nameOf } from "./name-of";
import type { Other } from "./use-act";
import type { Waiting } from "./waiting";

const REST_MS = 1000;

type Props = { flowRun: Waiting; chosen: Other[]; onChange(chosen: Other[]): void };

/** A tick covers the cards under the board's filter that ask this now and that nobody else has claimed. */
export function AnswerTogether({ flowRun: { id, needs_you: wait }, chosen, onChange }: Props) {
  const request = { filter: useFilter(), id, wait_id: wait.wait_id };
  const { data, refetch } = useLiveQuery(
    trpc.board.alike.queryOptions(
      { ...request, list: chosen.length > 0 },
      { placeholderData: keepPreviousData },
    ),
    ({ ids, waits, acted }) => ids === null || waits || acted.length > 0,
    REST_MS,
  );
  const tick = useMutation({
    async mutationFn(sameFlow: boolean) {
      const { items } = await api.board.alike.query({ ...request, list: true });
      onChange([...chosen, ...items.filter((card) => card.same_flow === sameFlow && !card.claimed_by)]);
      void refetch();
    },
  });
  const items = data?.items ?? [];
  const isChosen = (card: Other) => chosen.some(({ wait_id }) => wait_id === card.wait_id);
  useEffect(() => {
    const lost = items.filter((card) => card.claimed_by && isChosen(card)).map(({ wait_id }) => wait_id);
    if (lost.length > 0) onChange(chosen.filter(({ wait_id }) => !lost.includes(wait_id)));
  });

  function group(sameFlow: boolean, free = 0) {
    const ticked = chosen.filter((card) => card.same_flow === sameFlow);
    const count = ticked.length || free;
    if (count === 0) return null;
    // One that has left the board stays listed, so that its refusal is no surprise.
    const listed = new Map([...ticked, ...items].map((card) => [card.wait_id, card]));
    const which = sameFlow ? counted(count, "other card") : `${counted(count, "card")} of other flows`;
    return (
      <div className="-my-1 text-xs text-muted">
        <Checkbox
          label={`Same for ${which} with this question`}
          checked={ticked.length > 0 || (tick.isPending && tick.variables === sameFlow)}
          disabled={tick.isPending}
          onChange={({ target }) =>
            target.checked ? tick.mutate(sameFlow) : onChange(chosen.filter((card) => !ticked.includes(card)))
          }
        />
        {ticked.length > 0 && (
          <div className="ml-5 max-h-44 overflow-y-auto pl-1 wrap-anywhere">
            {[...listed.values()]
              .filter((card) => card.same_flow === sameFlow)
              .sort((a, b) => a.id - b.id)
              .map((card) => (
                <Checkbox
                  key={card.wait_id}
                  label={[nameOf(card), card.about, card.claimed_by && `claimed by ${card.claimed_by}`]
                    .filter(Boolean)
                    .join(" · ")}
                  checked={isChosen(card)}
                  disabled={card.claimed_by !== null}
                  onChange={({ target }) =>
                    onChange(target.checked ? [...chosen, card] : chosen.filter((it) => it.id !== card.id))
                  }
                />
              ))}
          </div>
        )}
      </div>
    );
  }

  return (
    <>
      {group(true, data?.same_flow)}
      {(chosen.length > 0 || data?.same_flow === 0) && group(false, data?.other_flows)}
    </>
  );
}
