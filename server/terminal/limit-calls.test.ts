import { expect, test } from "vitest";
import { limits } from "../limits.ts";
import { limitCalls } from "./limit-calls.ts";

test("a member whose hooks call in a loop is refused, and nobody else is", () => {
  const app = { db: {} };
  const call = (id) => () => limitCalls({ app, actor: { id } });
  for (let count = 0; count < limits.terminal.callsPerMinute; count++) call("ada")();
  expect(call("ada")).toThrow("at most 1200 calls a minute");
  expect(call("bo")).not.toThrow();
});
