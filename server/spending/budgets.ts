import type { BudgetDetail } from "../engine/state.ts";
import { describeBudget } from "../engine/usage.ts";
import type { Budget } from "../flows/flow.ts";
import { dailyBudget, type Project } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import type { Ledger } from "../store/generated/sqlite/client.ts";
import { ledgerKeys, readLedgers } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";

export type BoundBudget = { key: () => string; whose: string; budget: Budget };

/** A project's daily budget as it holds today, with what people have added to it. */
export async function budgetToday({ db }: Store, project: Project): Promise<Budget | null> {
  const budget = dailyBudget(project);
  const key = ledgerKeys.projectDay(project.id, new Date());
  return budget && asRaised(budget, (await readLedgers(db, [key])).get(key));
}

export function projectBudgets(project: Project): BoundBudget[] {
  const budget = dailyBudget(project);
  const key = () => ledgerKeys.projectDay(project.id, new Date());
  return budget ? [{ key, whose: `Today's budget for ${project.name}`, budget }] : [];
}

/** Every budget that binds a flow run: its own, those of the flow runs above it, and its project's. */
export async function budgetsOver(
  core: Core,
  flowRun: FlowRunHead,
  project: Project,
): Promise<BoundBudget[]> {
  const above =
    flowRun.ancestors.length > 0
      ? await core.flowRuns.heads({ where: { id: { in: flowRun.ancestors } } })
      : [];
  const budgets = [flowRun, ...above].flatMap(({ id, name, flow: { budget } }): BoundBudget[] => {
    const whose = id === flowRun.id ? "This flow run's budget" : `The budget of ${name} #${id}`;
    return budget ? [{ key: () => ledgerKeys.flowRun(id), whose, budget }] : [];
  });
  return [...budgets, ...projectBudgets(project)];
}

const parts = ["usd", "tokens", "minutes"] as const;

/** A budget with what people have added to it. A part that it lacks stays unbounded. */
export function asRaised(budget: Budget, ledger: Ledger | undefined): Budget {
  const raised = { usd: ledger?.raisedUsd, tokens: ledger?.raisedTokens, minutes: ledger?.raisedMinutes };
  return Object.fromEntries(
    parts.flatMap((part) => (budget[part] === undefined ? [] : [[part, budget[part] + (raised[part] ?? 0)]])),
  );
}

export type SpentBudget = { question: string; detail: BudgetDetail };

/** A project's budget or a parent's, for which other flow runs may wait too. */
export function isShared({ key }: BudgetDetail, { id }: FlowRunHead): boolean {
  return key !== ledgerKeys.flowRun(id);
}

function spentIn(ledger: Ledger | undefined) {
  return { usd: ledger?.usd ?? 0, tokens: ledger?.tokens ?? 0, minutes: (ledger?.ms ?? 0) / 60_000 };
}

/** The first of these budgets that is spent. Where some cost is unknown, the known part still binds. */
export async function findSpent({ db }: Core, budgets: BoundBudget[]): Promise<SpentBudget | undefined> {
  const ledgers = await readLedgers(
    db,
    budgets.map(({ key }) => key()),
  );
  for (const { key, whose, budget } of budgets) {
    const ledger = ledgers.get(key());
    const spent = spentIn(ledger);
    const limit = asRaised(budget, ledger);
    const over = parts.filter((part) => spent[part] >= (limit[part] ?? Infinity) - 1e-9);
    if (over.length === 0) continue;
    const only = (amounts: Budget) =>
      describeBudget(Object.fromEntries(over.map((part) => [part, amounts[part]])));
    const estimate = ledger?.estimated && over.includes("usd") ? ", as estimated from tokens" : "";
    const question = `${whose} of ${only(limit)} is spent: ${only(spent)} so far${estimate}.`;
    return { question, detail: { type: "budget", key: ledger?.key ?? key(), limit, spent, over } };
  }
  return undefined;
}

/** The first of these budgets that has only dollars to go by, has met a cost with no price, and has not asked yet. */
export async function findUnpriced({ db }: Core, budgets: BoundBudget[]): Promise<SpentBudget | undefined> {
  for (const { whose, budget, ...bound } of budgets) {
    if (budget.tokens !== undefined || budget.minutes !== undefined) continue;
    const key = bound.key();
    const ledgers = await readLedgers(db, [key, ledgerKeys.lasting(key)]);
    const ledger = ledgers.get(key);
    if (!ledger?.uncounted || ledgers.get(ledgerKeys.lasting(key))?.accepted) continue;
    const limit = asRaised(budget, ledger);
    const question = `${whose} of ${describeBudget(limit)} cannot count an agent's cost, because no price is known for its model. Continue with no limit on that agent? You will not be asked again for this budget.`;
    const detail = { type: "budget", key, limit, spent: spentIn(ledger), unpriced: true } as const;
    return { question, detail: { ...detail, over: [] } };
  }
  return undefined;
}
