import { expect, type Page } from "@playwright/test";
import type { Server } from "./server.ts";

export const cardOf = (page: Page, id: number) => page.getByRole("article", { name: new RegExp(` #${id}$`) });
export const columnOf = (page: Page, name: string) => page.getByRole("region", { name });
export const buttonOf = (page: Page, id: number, name: string) =>
  cardOf(page, id).getByRole("button", { name, exact: true });

/** Flows that need no agent. */
export const gates = {
  gate: {
    description: "Ask before it ships",
    args: { what: { type: "string", default: "it" } },
    steps: { review: { ask: "Ship {{ args.what }}?" } },
  },
  choice: {
    description: "Ship or rework",
    steps: { review: { ask: "Is it ready?", options: ["ship", "rework"] } },
  },
  twice: { description: "Ask twice", steps: { first: { ask: "First?" }, second: { ask: "Second?" } } },
};

export const proposes = (report: object, when: string[] = []) => ({
  when: ["You are the Proposer", ...when],
  do: [{ report }],
});

/** The history events of one type. */
export async function eventsOf(server: Server, id: number, type: string) {
  const { items } = await server.api(`/flow-runs/${id}/history`);
  return items.filter((event: { type: string }) => event.type === type);
}

/** Acts on the flow run's open wait from outside the browser. */
export async function actByApi(server: Server, id: number, action: string, fields = {}) {
  const { needs_you } = await server.until(id, { status: "waiting" });
  return server.api(`/flow-runs/${id}/${action}`, { wait_id: needs_you.wait_id, ...fields });
}

/** Opens a waiting card in full, if it is not open. Only one card is open at a time. */
export async function openCard(page: Page, id: number) {
  const card = cardOf(page, id).and(page.locator("[data-wait]"));
  // Not a real click, since the card may open by itself meanwhile and cover its row.
  await card.locator("h3 button").dispatchEvent("click");
  await card.locator("[data-pane]").waitFor();
  return card;
}

const IN_MENU =
  /^(Propose|Go to|More runs|Claim|Release|Take over|Assign to .*|Allow (for|always).*|.* with a \w+)$/;

/** Opens a waiting card, and presses its button or menu item of that name. */
export async function press(page: Page, id: number, name: string) {
  await openCard(page, id);
  const button = buttonOf(page, id, name);
  if (!IN_MENU.test(name) || (await button.isVisible())) return button.click();
  await buttonOf(page, id, "More actions").click();
  await page.getByRole("menuitem", { name: new RegExp(`^${name}`) }).click();
}

/** Expects these cards in the column, in this order. */
export async function expectCards(page: Page, column: string, ids: number[]) {
  const names = () =>
    columnOf(page, column)
      .getByRole("article")
      .evaluateAll((cards) => cards.map((card) => card.ariaLabel));
  await expect.poll(async () => (await names()).map((name) => Number(name?.split("#").at(-1)))).toEqual(ids);
}
