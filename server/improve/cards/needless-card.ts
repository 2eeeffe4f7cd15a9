import { describeRules } from "../../engine/permission.ts";
import { wholeWorkOf } from "../../flow-runs/follow-ups.ts";
import { type PastCard, readPastCards } from "../../flow-runs/past-cards.ts";
import { flowIfThere } from "../../flows/catalog.ts";
import type { Flow } from "../../flows/flow.ts";
import { innerSteps } from "../../flows/step-kinds.ts";
import { catalogOf, type Project } from "../../projects/projects.ts";
import { missingRules } from "../../projects/rules.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { sample } from "../signals.ts";
import { type Alike, type Remedy, remedies } from "./remedies.ts";

/** The child that runs one step of a flow is named after both, as in `ship/test`. */
const fileOf = ({ flow }: PastCard) => flow.replace(/\/.*/, "");

const stepIn = (flow: Flow, id: string) =>
  flow.steps.flatMap((step) => [step, ...innerSteps(step)]).find((step) => step.id === id);

/** A rule holds at any step. An agent's questions differ, while an `ask` step is one question whatever it quotes. */
async function kindOf(core: Core, card: PastCard): Promise<string> {
  const { cause, step, question } = card.wait;
  if (card.rules) return JSON.stringify(card.rules);
  const isFromAgent =
    cause === "question" && stepIn(await core.flowRuns.copies.flow(card.flowHash), step)?.kind !== "ask";
  const words = isFromAgent ? question.toLowerCase().match(/[\p{L}\p{N}]+/gu) : null;
  return JSON.stringify([
    fileOf(card),
    cause,
    cause === "budget" || step,
    words,
    Boolean(card.request?.diffs),
  ]);
}

async function remedyFor(core: Core, project: Project, cards: Alike["cards"]): Promise<Remedy | undefined> {
  const [newest] = cards;
  if (newest.rules) {
    const rules = await missingRules(core, project.id, newest.rules);
    if (rules.length === 0 || cards.some(({ closing }) => closing?.type !== "allow")) return undefined;
    const what = `Permission for ${describeRules(newest.rules)} was always given`;
    return { what, fix: `Add a rule to ${project.name}, so that it is allowed without a card.`, rules };
  }
  const { cause, step: id } = newest.wait;
  const flow = flowIfThere(catalogOf(core, project), fileOf(newest))?.flow;
  const step = flow && stepIn(flow, id);
  const then = await core.flowRuns.copies.flow(newest.flowHash);
  return step
    ? remedies[cause]?.({ cards, ran: { flow: then, step: stepIn(then, id) }, now: { flow, step } })
    : undefined;
}

/**
 * The commonest card that people always settled alike, with what would remove it. It looks at the whole work of these
 * flow runs: their children and follow-ups too.
 */
export async function findNeedlessCard(core: Core, project: Project, heads: FlowRunHead[]) {
  const ids = new Set<number>();
  for (const head of heads) for (const id of await wholeWorkOf(core, head)) ids.add(id);
  const all = await readPastCards(core, [...ids]);
  const kinds = new Map<string, Alike["cards"]>();
  for (const card of all.filter(({ closing }) => closing?.actor_id).sort((a, b) => b.wait.at - a.wait.at)) {
    const kind = await kindOf(core, card);
    if (!kinds.get(kind)?.push(card)) kinds.set(kind, [card]);
  }
  for (const cards of [...kinds.values()].sort((a, b) => b.length - a.length)) {
    const remedy = cards.length >= sample.least && (await remedyFor(core, project, cards));
    if (!remedy) continue;
    const [newest] = cards;
    return {
      cause: newest.wait.cause,
      flow: fileOf(newest),
      step: newest.wait.step,
      count: cards.length,
      /** All the cards of that work. */
      of: all.length,
      last_flow_run_id: newest.flowRunId,
      project_id: project.id,
      what: remedy.what,
      fix: remedy.fix,
      edit: remedy.edit ?? null,
      rules: remedy.rules ?? null,
    };
  }
  return null;
}
