import { system } from "../engine/events.ts";
import { projectOf } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import { budgetsOver, findSpent } from "./budgets.ts";
import { dayOf, ledgerKeys } from "./ledger.ts";

const LOOK_MS = 15_000;

/** Many cards can wait for one budget, a project's or a parent's. Once it has room, they all go on. */
export async function resumeFunded(core: Core, projectId?: number): Promise<void> {
  const heads = await core.flowRuns.heads({ where: { cause: "budget", projectId }, orderBy: { id: "asc" } });
  const cards = heads.flatMap((head) => {
    const { id: wait_id, detail } = head.state.wait ?? {};
    const isShared = detail?.type === "budget" && detail.key !== ledgerKeys.flowRun(head.id);
    return wait_id && isShared ? [{ head, wait_id, key: detail.key }] : [];
  });
  for (const [key, [first, ...others]] of Map.groupBy(cards, ({ key }) => key)) {
    if (!first) continue;
    const budgets = await budgetsOver(core, first.head, await projectOf(core, first.head));
    // Yesterday's budget, or one that was removed, is not among them.
    const waitedFor = budgets.filter((budget) => budget.key() === key);
    if (await findSpent(core, waitedFor)) continue;
    await Promise.all(
      [first, ...others].map(({ head, wait_id }) =>
        core.flowRuns.dispatch(head.id, { type: "budget_freed", wait_id }, system),
      ),
    );
  }
}

/** No commit tells of midnight, or of a budget that the command line changed, so this looks for both. */
export function watchDailyBudgets(core: Core) {
  let seen: string | undefined;
  let looking = Promise.resolve();
  async function look() {
    const budgets = await core.db.prisma.project.findMany({
      select: { budget: true },
      orderBy: { id: "asc" },
    });
    // A budget may have been set and removed again between two looks, leaving only its cards.
    const newestCard = await core.db.prisma.flowRun.findFirst({
      where: { cause: "budget", lane: "needs_you" },
      orderBy: { since: "desc" },
      select: { id: true, since: true },
    });
    const now = JSON.stringify([dayOf(new Date()), budgets, newestCard]);
    if (now !== seen) await resumeFunded(core);
    seen = now;
  }
  const timer = setInterval(() => {
    looking = looking
      .then(look)
      .catch((err) => core.logger.warn({ err }, "Could not look at the daily budgets"));
  }, LOOK_MS).unref();
  return {
    look,
    close() {
      clearInterval(timer);
      return looking;
    },
  };
}
