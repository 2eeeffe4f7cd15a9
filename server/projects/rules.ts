import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { describeRules, type Rule } from "../engine/permission.ts";
import { Refusal } from "../errors.ts";
import { type CommitHook, eventsOfPeople } from "../store/flow-run.ts";
import type { ProjectRule } from "../store/generated/sqlite/client.ts";
import { rowInserter } from "../store/insert-rows.ts";
import type { Store } from "../store/store.ts";
import type { Project } from "./projects.ts";

const insertRules = rowInserter(
  "ProjectRule",
  ["projectId", "kind", "value", "madeBy", "madeAt"],
  "ON CONFLICT DO NOTHING",
);

/** In the commit of the `allow` itself, so that the agent's next request finds them. */
export const saveRules: CommitHook = async (tx, commits) => {
  const rows = eventsOfPeople(commits).flatMap(({ flowRun: { projectId }, event }) =>
    (event.type === "allow" ? (event.rules ?? []) : []).map(({ kind, value }) => ({
      projectId,
      kind,
      value,
      madeBy: event.actor,
      madeAt: new Date(event.at),
    })),
  );
  await insertRules(tx, rows);
};

const ruleIn = ({ kind, value }: ProjectRule) => ({ kind, value }) as Rule;

const covers = (rule: ProjectRule, { kind, value }: Rule) =>
  rule.kind === kind && (rule.value === value || (kind === "command" && value.startsWith(`${rule.value} `)));

/** If the project's rules cover all that is `needed`, counts a use of each that does, and returns them. */
export async function applyRules(
  { db }: Store,
  projectId: number,
  needed: Rule[] = [],
): Promise<Rule[] | undefined> {
  if (needed.length === 0) return undefined;
  const rules = await db.prisma.projectRule.findMany({ where: { projectId }, orderBy: { id: "asc" } });
  const found = needed.flatMap((each) => rules.find((rule) => covers(rule, each)) ?? []);
  if (found.length < needed.length) return undefined;
  await db.prisma.projectRule.updateMany({
    where: { id: { in: found.map(({ id }) => id) } },
    data: { uses: { increment: 1 }, usedAt: new Date() },
  });
  return [...new Set(found)].map(ruleIn);
}

/** Those of `needed` that none of the project's rules covers. */
export async function missingRules({ db }: Store, projectId: number, needed: Rule[]): Promise<Rule[]> {
  const rules = await db.prisma.projectRule.findMany({ where: { projectId } });
  return needed.filter((each) => !rules.some((rule) => covers(rule, each)));
}

export async function hasHostRules({ db }: Store, projectId: number, hosts: string[]): Promise<boolean> {
  const where = { projectId, kind: "host", value: { in: hosts } };
  return (await db.prisma.projectRule.count({ where })) === hosts.length;
}

function ruleView(rule: ProjectRule) {
  const { id, madeBy, madeAt, uses, usedAt } = rule;
  return {
    id,
    ...ruleIn(rule),
    made_by: madeBy,
    made_at: madeAt.toISOString(),
    uses,
    used_at: usedAt?.toISOString() ?? null,
  };
}

export async function listRules({ db }: Store, project: Project) {
  const rules = await db.prisma.projectRule.findMany({
    where: { projectId: project.id },
    orderBy: { id: "asc" },
  });
  return rules.map(ruleView);
}

/** A rule that the project has already is returned as it is. */
export async function addRule(store: Store, actor: AuditActor, project: Project, { kind, value }: Rule) {
  const where = { projectId: project.id, kind, value };
  await store.db.transaction((tx) => insertRules(tx, [{ ...where, madeBy: actor.name, madeAt: new Date() }]));
  await recordAudit(store, actor, "rule_added", `${project.name}: ${describeRules([{ kind, value }])}`);
  return ruleView(await store.db.prisma.projectRule.findFirstOrThrow({ where }));
}

export async function removeRule(store: Store, actor: AuditActor, project: Project, id: number) {
  const rules = store.db.prisma.projectRule;
  const rule = await rules.findFirst({ where: { id, projectId: project.id } });
  if (!rule) throw new Refusal("not_found", `${project.name} has no rule ${id}.`);
  await rules.deleteMany({ where: { id } });
  await recordAudit(store, actor, "rule_removed", `${project.name}: ${describeRules([ruleIn(rule)])}`);
  return ruleView(rule);
}
