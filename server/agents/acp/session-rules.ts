import { z } from "zod";
import type { Store } from "../../store/store.ts";
import { parseJsonAs } from "../../text/parse-json-as.ts";
import type { AgentTask } from "../agent-task.ts";
import type { Session } from "./session.ts";
import type { OptionValue, SessionOptions } from "./session-options.ts";

type Values = Map<string, OptionValue>;

const storedValues = z.record(z.string(), z.union([z.string(), z.boolean()]));

/** Stored values that cannot be read count as none, or no step could ever run in the session again. */
function readValues(json: string): Values {
  return new Map(Object.entries(parseJsonAs(storedValues, json) ?? {}));
}

function currentValues(options: SessionOptions): Values {
  return new Map(options.all().map(({ id, value }) => [id, value]));
}

/** The model and options as they are now, for `restore_original`. Null if the agent offers none. */
export function takeSnapshot(options: SessionOptions): string | null {
  const values = currentValues(options);
  return values.size > 0 ? JSON.stringify(Object.fromEntries(values)) : null;
}

/**
 * Sets the session's model and options: first by the session rules, then by the task's own values.
 * Neither can change the option `modeId`, which `permissions` decides.
 */
export async function configureSession(
  store: Store,
  task: AgentTask<unknown>,
  session: Session,
  modeId: string | undefined,
): Promise<void> {
  const { row, options } = session;
  const { applied, refused } = await applyRules(store, task, session, modeId);
  warnOfRefused(task, session, modeId, refused, "the session rules");

  const before = currentValues(options);
  const own = namedValues(task, options);
  const ownRefused: string[] = [];
  for (const [id, value] of modelFirst(own, options)) {
    if (id === modeId || !(await options.set(id, value))) ownRefused.push(id);
  }
  warnOfRefused(task, session, modeId, ownRefused, "the step's model and options");
  // An agent may save these with the session, so later steps must set the earlier values again.
  for (const [id, value] of before) {
    if (id !== modeId && options.get(id)?.value !== value) applied.set(id, value);
  }

  const data = { applied: JSON.stringify(Object.fromEntries(applied)) };
  if (data.applied !== row.applied)
    await store.db.prisma.agentSession.update({ where: { id: row.id }, data });
}

/** Sets again what earlier rules set, since a new process may have forgotten it, and this step's rule on top. */
async function applyRules(
  store: Store,
  task: AgentTask<unknown>,
  { row, options }: Session,
  modeId: string | undefined,
) {
  const rule = await ruleToApply(store, task, row);
  const earlier = readValues(row.applied);
  const asked =
    rule?.operation === "restore_original"
      ? readValues(row.snapshot ?? "{}")
      : namedValues(rule ?? {}, options);

  const applied = new Map(earlier);
  const refused: string[] = [];
  for (const [id] of modelFirst(new Map([...earlier, ...asked]), options)) {
    const [wanted, before] = [asked.get(id), earlier.get(id)];
    const named = rule?.operation === "set" && wanted !== undefined;
    if (!named && (id === modeId || !options.get(id))) {
      if (wanted !== undefined) applied.delete(id);
      continue;
    }
    if (wanted !== undefined && id !== modeId && (await options.set(id, wanted))) {
      applied.set(id, wanted);
      continue;
    }
    const kept = before !== undefined && (await options.set(id, before));
    if (!kept) applied.delete(id);
    if (wanted !== undefined || !kept) refused.push(id);
  }
  return { applied, refused };
}

/** The model decides which other options there are. */
function modelFirst(values: Values, options: SessionOptions) {
  const modelId = options.ofCategory("model")?.id;
  return [...values].sort(([a], [b]) => Number(b === modelId) - Number(a === modelId));
}

function warnOfRefused(
  task: AgentTask<unknown>,
  { row, options }: Session,
  modeId: string | undefined,
  refused: string[],
  source: string,
): void {
  if (refused.length === 0) return;
  // Neither the refused value nor the agent's error is repeated: either may hold a secret.
  const staying = refused.map((id) => {
    const option = options.get(id);
    if (id === modeId) return `${id} follows the step's permissions`;
    if (option)
      task.log({ type: "note", text: `${row.agent} offers for ${id}: ${option.choices.join(", ")}\n` });
    return option ? `${id} stays ${option.value}` : `${id} is not offered`;
  });
  task.warn(`The agent "${row.agent}" refused part of ${source}: ${staying.join("; ")}.`);
}

async function ruleToApply(store: Store, task: AgentTask<unknown>, row: Session["row"]) {
  if (task.sessionRules.length === 0) return undefined;
  const ruleFor = ({ agent }: { agent: string }) =>
    task.sessionRules.find((each) => each.agent.toLowerCase() === agent.toLowerCase());
  const own = ruleFor(row);
  // A rule for an agent that the flow run does not use is an alternative, and no mistake.
  const where = { flowRunId: task.flowRunId, ownRunId: 0 };
  const rule = own ?? (await store.db.prisma.agentSession.findMany({ where })).map(ruleFor).find(Boolean);
  if (!rule || rule.operation === "keep") return undefined;
  const isShared = own && row.ownRunId === 0;
  if (isShared && row.snapshot !== null) return rule;
  const why = isShared
    ? "the agent offered no model or options when the session began, so there is no snapshot"
    : "this step does not run in that agent's shared session";
  task.warn(`The session rule for "${rule.agent}" changed nothing: ${why}.`);
  return undefined;
}

function namedValues(named: Pick<AgentTask<unknown>, "model" | "options">, options: SessionOptions): Values {
  const values: Values = new Map(Object.entries(named.options ?? {}));
  if (named.model !== undefined) values.set(options.ofCategory("model")?.id ?? "model", named.model);
  return values;
}
