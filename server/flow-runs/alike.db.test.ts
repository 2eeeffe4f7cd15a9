import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";
import { act } from "./act.ts";
import { readAlike } from "./alike.ts";
import { hasArrived } from "./request-keys.ts";

const asks = (more = {}) => ({ args: { task: {} }, steps: { gate: { ask: "Ship it?", ...more } } });
const flows = { ship: asks(), other: asks(), choice: asks({ options: ["yes", "no"] }) };
const person = (id) => ({ kind: "person", id, name: id, via: "api" });

test("the cards with one question are found under the whole filter, and a claim on one holds", async () => {
  const server = await startServer({ flows });
  const ships = [];
  for (let n = 0; n < 20; n++) ships.push(await server.start("ship", { task: n % 2 ? "cart" : "docs" }));
  const [other, choice] = [
    await server.start("other", { task: "cart" }),
    await server.start("choice", { task: "cart" }),
  ];
  const waits = await Promise.all([...ships, other, choice].map((id) => server.waitAt(id)));
  const alike = (filter) => readAlike(server.app, ships[0], waits[0].wait_id, filter, "owner");
  const { wait_id } = waits[1];
  await act(
    server.app,
    ships[1],
    { type: "claim", wait_id, owner: { id: "Ada", name: "Ada" } },
    person("Ada"),
  );

  const found = await alike({});
  expect(
    found
      .filter((card) => card.same_flow)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(ships.slice(1).sort());
  expect(found.filter((card) => !card.same_flow)).toMatchObject([{ id: other }]);
  expect(found.filter((card) => card.claimed_by)).toMatchObject([{ id: ships[1], claimed_by: "Ada" }]);
  expect(await alike({ search: "cart", flow: "ship" })).toHaveLength(10);

  const answer = { wait_id, answer: "yes", unless_claimed: true };
  await expect(server.api(`/flow-runs/${ships[1]}/answer`, answer)).rejects.toThrow(
    "Ada has claimed this card",
  );
  await act(server.app, ships[1], { type: "answer", ...answer }, person("Ada"));
  await server.until(ships[1], { status: "done" });
});

test("only the sender of an action is told that it arrived, and only under its key", async () => {
  const server = await startServer({ flows });
  const id = await server.start("ship", { task: "cart" });
  const arrived = (key, member = "owner") => hasArrived(server.app, id, key, person(member));
  expect(await arrived("one")).toBe(false);
  await server.act(id, "answer", { answer: "yes", key: "one" });
  expect([await arrived("one"), await arrived("two"), await arrived("one", "Ada")]).toEqual([
    true,
    false,
    false,
  ]);
});
