import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { proposal } from "../../test/improve-flow.ts";
import { packageRoot } from "../package-files.ts";
import { flowChanges } from "./flow-changes.ts";
import { safetyProblems } from "./gates/check-safety.ts";
import { applyProposal } from "./proposal.ts";
import { checkedSource } from "./replay/replay-flow-runs.ts";

const folder = join(packageRoot, "flows");

test.for(readdirSync(folder))("a proposal changes only what it names in %s", (file) => {
  const source = readFileSync(join(folder, file), "utf8");
  const original = checkedSource(file, source);
  const step = original.steps[0].id;
  const edits = {
    prompt_edits: [],
    new_steps: [],
    structure_edits: [{ step, field: "max_runs", value: 77 }],
  };
  const { flow } = applyProposal({ source }, { ...proposal, ...edits });
  expect(flowChanges(original, flow)).toMatchObject([{ step, field: "max_runs", after: 77 }]);
  expect(safetyProblems(original, flow)).toEqual([]);
});
