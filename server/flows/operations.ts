import { z } from "zod";
import { limits } from "../limits.ts";
import type { Json } from "./json.ts";

const history = {
  flow: z.string(),
  limit: z.int().min(1).max(limits.sample.most).default(limits.sample.usual),
};

const seal = z.string().nullish();
/** The seals that earlier steps of `self-improve` gave. */
const seals = z.object({ evidence: seal, proposal: seal, edit: seal });
const trialBudget = z.object({ usd: z.number().positive(), minutes: z.number().positive() });
const anyValue = z.custom<Json>().optional();

/** What a `uses` step may name. `does` follows its name, and `inputs` is the schema of its `with`. */
export const operations = {
  pull_request: {
    does: "pushes the work and opens a pull request",
    inputs: z.object({
      title: z.string(),
      body: z.string().optional(),
      base: z.string().optional(),
      draft: z.boolean().optional(),
      unchanged_since: z.string().optional(),
      early: z.boolean().optional(),
    }),
  },
  changed_since: {
    does: "tells whether the files have changed since a step ran",
    inputs: z.object({ step: z.string() }),
  },
  add_to_backlog: {
    does: "puts tickets in the backlog, held",
    inputs: z.object({
      tickets: z.array(
        z.object({ task: z.string(), title: z.string().optional(), after: z.array(z.int()).optional() }),
      ),
      flow: z.string().default("ticket"),
      args: z.record(z.string(), z.unknown()).optional(),
    }),
  },
  describe_work: { does: "measures the work, and names its version", inputs: z.object({}) },
  update_branch: {
    does: "brings in the base, and what others pushed to the branch",
    inputs: z.object({ base: z.string().min(1).optional(), after_prerequisites: z.boolean().optional() }),
  },
  check_out_pull_request: {
    does: "makes an open pull request the flow run's work",
    inputs: z.object({ number: z.int().min(1) }),
  },
  watch_pull_request: { does: "waits for news from the pull request", inputs: z.object({}) },
  merge: {
    does: "checks the work together with its base, and merges it",
    inputs: z.object({
      check: z.string().optional(),
      method: z.enum(["squash", "merge", "rebase"]).optional(),
      approved: z.string().optional(),
    }),
  },
  save_flow: {
    does: "writes a flow file that an admin has approved",
    inputs: z.object({
      name: z.string(),
      scope: z.enum(["project", "global"]),
      source: z.string(),
      replaces: z.string().nullable().default(null),
    }),
  },
  replay: {
    does: "replays a flow's history against a version of it",
    inputs: z.object({ ...history, source: z.string().optional() }),
  },
  collect_evidence: { does: "gathers and seals a flow's history", inputs: z.object(history) },
  gate: {
    does: "checks a proposed improvement",
    inputs: z.object({
      check: z.enum(["proposal", "files", "match", "safety", "replay"]),
      seals,
      proposal: anyValue,
    }),
  },
  describe_improvement: {
    does: "writes the card for an improvement",
    inputs: z.object({ seals, budget: trialBudget, trial: anyValue }),
  },
  trial: {
    does: "runs an improvement on past inputs",
    inputs: z.object({ seals, flow_runs: z.union([z.array(z.int()), z.string()]), budget: trialBudget }),
  },
  publish_improvement: {
    does: "opens the pull request of an improvement",
    inputs: z.object({ seals, trial: anyValue }),
  },
} satisfies Record<string, { does: string; inputs: z.ZodObject }>;

export type OperationName = keyof typeof operations;
export type InputsOf<Name extends OperationName> = z.infer<(typeof operations)[Name]["inputs"]>;

/** Checks an operation's filled-in `with`. A template that came to nothing counts as left out. */
export function parseInputs<Name extends OperationName>(name: Name, inputs: Json): InputsOf<Name> {
  const given = Object.fromEntries(Object.entries(inputs ?? {}).filter(([, value]) => value !== null));
  const parsed = operations[name].inputs.safeParse(given);
  if (parsed.success) return parsed.data as InputsOf<Name>;
  throw new Error(`its \`with\` is not valid\n${z.prettifyError(parsed.error)}`);
}
