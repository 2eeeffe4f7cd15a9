import { showsWhole } from "../../engine/agreement.ts";
import { primaryButtonOf } from "../../engine/primary-button.ts";
import type { Core } from "../../store/core.ts";
import { readHistory } from "../../store/read-flow-runs.ts";
import { type LaneRequest, readBacklog, readLane } from "../list-flow-runs.ts";
import type { FlowRunSummary, NeedsYou } from "../views.ts";
import { readHoldingUp } from "./holding-up.ts";
import { whyItWaits } from "./why-it-waits.ts";

/** `holding`: it is among the cards that hold up other work. */
type Cursor = { since: string; id: number; rank?: number; holding?: boolean };
type Request = LaneRequest & { after?: Cursor };

type Row = {
  why: string;
  /** The row shows all that its primary button agrees to, so it may offer that button. */
  whole: boolean;
  /** How many flow runs come after this one. */
  holds_up: number;
};

export type Card = FlowRunSummary & { row?: Row; stopped_by?: string };

type Page = { items: Card[]; next: Cursor | null };

/** A longer name does not fit beside a row's text. */
const LONGEST_ROW_BUTTON = 32;

/** A page of one of the board's columns, with what only the board shows of each flow run. */
export async function readColumn(core: Core, request: Request): Promise<Page> {
  if (request.lane === "needs_you") return readInbox(core, request);
  const { items, next } = await (request.lane === "backlog" ? readBacklog : readLane)(core, request);
  return { items: await Promise.all(items.map((item) => withWhoStopped(core, item))), next };
}

/** The cards that hold up other work, and then the others. Each part has the oldest first. */
async function readInbox(core: Core, request: Request): Promise<Page> {
  const holding = await readHoldingUp(core);
  const ids = [...holding.keys()];
  const atStart = request.after === undefined || request.after.holding;
  const first = atStart && ids.length > 0 ? await readLane(core, request, { only: ids }) : null;
  const rest = first?.next
    ? { items: [], next: { ...first.next, holding: true } }
    : await readLane(core, { ...request, after: atStart ? undefined : request.after }, { without: ids });
  const items = [...(first?.items ?? []), ...rest.items].map(async (item) => {
    const { id, needs_you: wait } = item;
    return wait
      ? { ...item, row: { ...(await rowOf(core, id, wait)), holds_up: holding.get(id) ?? 0 } }
      : item;
  });
  return { items: await Promise.all(items), next: rest.next };
}

async function rowOf(core: Core, id: number, wait: NeedsYou) {
  const why = await whyItWaits(core, id, wait);
  const primary = primaryButtonOf(wait);
  if (!primary) return { why, whole: false };
  const { label, action } = primary;
  // An edit or a file is never whole in a line, and comparing it would be slow.
  const isLong =
    wait.detail?.type === "save" || (wait.detail?.type === "permission" && wait.detail.request.diffs);
  const fits = !isLong && label.length <= LONGEST_ROW_BUTTON;
  return { why, whole: fits && (!action || showsWhole(`${why}\n${label}`, wait, action)) };
}

async function withWhoStopped({ db }: Core, flowRun: FlowRunSummary): Promise<Card> {
  if (flowRun.status !== "stopped") return flowRun;
  // Denying an approval stops it too.
  const where = { type: { in: ["stop", "deny"] } };
  const [event] = await readHistory(db.prisma, flowRun.id, { where, take: 1, newestFirst: true });
  return event?.actor_id ? { ...flowRun, stopped_by: event.actor } : flowRun;
}
