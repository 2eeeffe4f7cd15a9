import { titleOf } from "../engine/title.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunFilter } from "../store/read-flow-runs.ts";
import { searchable, wordsOf } from "../store/search-words.ts";
import { asText } from "../text/as-text.ts";
import { oneLine } from "../text/shorten.ts";
import { cardArguments } from "./card-arguments.ts";
import { type Filter, headsUnder } from "./list-flow-runs.ts";

/** The limit applies once to the same flow, and once to all other flows. */
const MAX_OFFERED = 500;

/** The other cards under a filter that ask the same question as this wait, with the same options. */
export async function readAlike(core: Core, id: number, waitId: number, filter: Filter, memberId: string) {
  const { state, name: flow, projectId } = await core.flowRuns.head(id);
  const { wait } = state;
  if (wait?.id !== waitId || wait.cause !== "question") return [];
  const asked = ({ cause, question, options, strict } = wait) =>
    JSON.stringify([cause, question, options, strict]);
  const question = searchable(wordsOf(wait.question));
  const read = (which: FlowRunFilter) =>
    headsUnder(core, filter, { lane: "needs_you", question, ...which }, MAX_OFFERED + 1);
  const heads = [
    ...(await read({ OR: [{ flow, projectId }] })),
    ...(await read({ NOT: { flow, projectId } })),
  ];
  return heads.flatMap((head) => {
    const { wait: other, args } = head.state;
    if (head.id === id || !other || asked(other) !== asked()) return [];
    const title = titleOf(head);
    const values = cardArguments(args, other).filter(([, value]) => value !== title);
    return {
      id: head.id,
      flow: head.name,
      wait_id: other.id,
      same_flow: head.name === flow && head.projectId === projectId,
      about: oneLine([title, ...values.map(([name, value]) => `${name}: ${asText(value)}`)].join(" · "), 300),
      claimed_by: other.owner && other.owner.id !== memberId ? other.owner.name : null,
    };
  });
}
