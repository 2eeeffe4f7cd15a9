import { expect, test } from "vitest";
import { describeDetail } from "./words";

test.each([
  ["more_budget", 1, { flow: "ship", wait_id: 7, add: { usd: 5 } }, "ship · add: (usd: 5)"],
  ["edited", 1, { flow: "ship", after: [1, 2], held: true }, "ship · after: 1, 2 · held: yes"],
  ["worker_changed", null, { worker: "gpu-1", labels: [] }, "gpu-1 · labels: none"],
])("the detail of %s shows no JSON", (action, flow_run_id, fields, words) => {
  expect(describeDetail({ action, flow_run_id, detail: JSON.stringify(fields) })).toBe(words);
});
