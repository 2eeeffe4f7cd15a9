import { expect, test } from "vitest";
import { changedFields, withEdits } from "./edits";

const opened = { name: "shop", budget: { usd: 1, tokens: 5 }, access: { hosts: ["a", "b"] } };

test("an edit keeps what was saved elsewhere, in other fields, in parts of one field and in a list", () => {
  const edited = { name: "shop", budget: { usd: 2 }, access: { hosts: ["b", "mine"] } };
  const latest = {
    name: "store",
    budget: { usd: 1, tokens: 5, minutes: 9 },
    access: { hosts: ["a", "b", "theirs"] },
  };
  expect(withEdits(opened, edited, latest)).toEqual({
    name: "store",
    budget: { usd: 2, minutes: 9 },
    access: { hosts: ["b", "theirs", "mine"] },
  });
});

test("a field whose keys are only in another order has not changed", () => {
  expect(changedFields(opened, { ...opened, name: "x", budget: { tokens: 5, usd: 1 } })).toEqual({
    name: "x",
  });
});
