/** What a `uses` step may name, with the inputs that each operation takes in `with`. */
export const operations = {
  pull_request: { title: "required", body: "optional", base: "optional", draft: "optional" },
  save_flow: { name: "required", scope: "required", source: "required", replaces: "optional" },
  replay: { flow: "required", source: "optional", limit: "optional" },
  collect_evidence: { flow: "required", limit: "optional" },
  gate: { check: "required", seals: "required", proposal: "optional" },
  describe_improvement: { seals: "required", budget: "required", trial: "optional" },
  trial: { seals: "required", flow_runs: "required", budget: "required" },
  publish_improvement: { seals: "required", trial: "optional" },
} as const satisfies Record<string, Record<string, "required" | "optional">>;

export type OperationName = keyof typeof operations;
