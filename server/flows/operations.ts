/** What a `uses` step may name, with the inputs that each operation takes in `with`. */
export const operations = {
  pull_request: { title: "required", body: "optional", base: "optional", draft: "optional" },
  save_flow: { name: "required", scope: "required", source: "required", replaces: "optional" },
} as const satisfies Record<string, Record<string, "required" | "optional">>;

export type OperationName = keyof typeof operations;
