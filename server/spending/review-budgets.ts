import { type HistoryEvent, type Input, system } from "../engine/events.ts";
import { projectOf } from "../projects/projects.ts";
import { Alarm } from "../store/alarm.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { counted } from "../text/counted.ts";
import { budgetsOver, findSpent, findUnpriced, type SpentBudget } from "./budgets.ts";

const REVIEW_EVERY_MS = 15_000;

type Waiter = { head: FlowRunHead; run_id: number; key: string; unpriced: boolean };

function waiterOf(head: FlowRunHead): Waiter[] {
  const { run, wait } = head.state;
  const detail = wait?.detail?.type === "budget" ? wait.detail : run?.held;
  return run && detail ? [{ head, run_id: run.id, key: detail.key, unpriced: detail.unpriced === true }] : [];
}

/** After a raise that was too small, the card comes back to the same flow run. */
const hadCard = ({ head: { state } }: Waiter) => state.settled?.seq === state.seq && state.settled.action;

/**
 * Looks at all flow runs that wait for a budget. Where it has room again, they go on. Otherwise exactly one of
 * them has the card, with current figures, and the others are held behind it. Returns whether any waited.
 */
async function reviewBudgets(core: Core): Promise<boolean> {
  const heads = await core.flowRuns.heads({
    // A queued flow run that is not busy is a held one.
    where: { OR: [{ cause: { in: ["budget", "unpriced"] } }, { lane: "queued", busy: 0 }] },
    orderBy: { id: "asc" },
  });
  const groups = Map.groupBy(heads.flatMap(waiterOf), ({ key, unpriced }) => `${key} ${unpriced}`);
  for (const waiters of groups.values()) {
    const cardHolder =
      waiters.find(({ head }) => head.state.wait) ?? waiters.find(hadCard) ?? (waiters[0] as Waiter);
    const budgets = await budgetsOver(core, cardHolder.head, await projectOf(core, cardHolder.head));
    // Yesterday's budget, or one that was removed, is not among them.
    const waitedFor = budgets.filter((budget) => budget.key() === cardHolder.key);
    const spent = await (cardHolder.unpriced ? findUnpriced : findSpent)(core, waitedFor);
    await Promise.all(
      waiters.map((waiter) => {
        const input = inputFor(waiter, spent, waiter === cardHolder ? waiters.length - 1 : undefined);
        return input && core.flowRuns.dispatch(waiter.head.id, input, system);
      }),
    );
  }
  return groups.size > 0;
}

/** `others` is given for the one that has the card. */
function inputFor({ head, run_id }: Waiter, spent?: SpentBudget, others?: number): Input | undefined {
  const { wait } = head.state;
  if (!spent) return { type: "budget_freed", run_id, wait_id: wait?.id };
  if (others === undefined)
    return wait ? { type: "budget_changed", run_id, ...spent, card: false } : undefined;
  const rest = others > 0 ? ` ${counted(others, "more flow run")} will continue with this one.` : "";
  const question = spent.question + rest;
  return wait?.question === question
    ? undefined
    : { type: "budget_changed", run_id, question, detail: spent.detail, card: true };
}

function affectsBudgets(event: HistoryEvent): boolean {
  if (event.type === "run_ended") return Boolean(event.usage?.usd || event.usage?.tokens);
  return (
    event.type === "budget_spent" || event.type === "stop" || ("budget" in event && Boolean(event.budget))
  );
}

/** Reviews the budgets after each commit that affects them, and on a timer for midnight and for CLI changes. */
export function watchBudgets(core: Core) {
  const alarm = new Alarm(core, async () =>
    (await reviewBudgets(core)) ? new Date(Date.now() + REVIEW_EVERY_MS) : null,
  );
  core.flowRuns.on("committed", (commits) => {
    if (commits.some(({ events }) => events.some(affectsBudgets))) alarm.ring();
  });
  const first = setTimeout(() => alarm.ring(), REVIEW_EVERY_MS).unref();
  return {
    review: () => alarm.ring(),
    close() {
      clearTimeout(first);
      return alarm.close();
    },
  };
}
