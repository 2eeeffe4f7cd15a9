import { expect, test } from "vitest";
import { proposes, startChat } from "../../../test/chat.ts";

const labelsOf = ({ buttons }) => buttons.map(({ label }) => label);

test("a request that its message cuts has no Allow, and a typed allow shows it whole or is refused", async () => {
  const [short, long, huge] = [1, 475, 900].map((times) => `${"true; ".repeat(times)}\nrm -r build`);
  const chat = await startChat("slack", {
    flows: { work: { steps: { work: { prompt: "Work", permissions: "ask" } } } },
    script: [
      { do: [...[short, long, huge].map((command) => ({ ask: { command } })), { report: { result: 1 } }] },
    ],
  });
  const id = await chat.open("work");
  async function cardOf(command) {
    const { wait_id } = await chat.waitAt(id, { detail: { request: { command } } });
    await chat.quiet();
    return { wait_id, ...chat.group.messages.findLast(({ buttons }) => buttons.length > 0) };
  }
  const allow = (await cardOf(short)).buttons.find(({ label }) => label === "Allow");
  await chat.repliesTo(chat.group.tap(allow.value));

  const cut = await cardOf(long);
  expect(labelsOf(cut)).toEqual(["Deny", "Propose", "Stop…"]);
  expect(cut.text).toContain("Not all of this is shown here");
  expect(await chat.repliesTo(chat.group.tap(`${id}:${cut.wait_id}:allow`))).toEqual([
    expect.stringContaining("cannot be shown whole"),
  ]);
  expect(await chat.say(`allow ${id}`)).toEqual([expect.stringContaining("⏎ rm -r build”)")]);
  await chat.say("yes");

  await cardOf(huge);
  expect(await chat.say(`allow ${id}`)).toEqual([expect.stringContaining(`/flow-runs/${id}`)]);
  await chat.say("yes");
  expect(await chat.history(id, "allow")).toHaveLength(2);
});

test("a cut question or proposal has no button, and the sender's own long answer is confirmed", async () => {
  const answer = `${"Keep going. ".repeat(400)}Then delete the branch.`;
  const chat = await startChat("telegram", {
    flows: {
      plan: { steps: { review: { ask: "Step. ".repeat(900), options: ["go"] } } },
      open: { steps: { review: { ask: "What now?" } } },
    },
    script: [proposes({ action: "answer", answer })],
  });
  await chat.open("plan");
  expect(labelsOf(chat.group.messages[0])).toEqual(["Propose", "Stop…"]);

  const id = await chat.open("open");
  await chat.act(id, "propose");
  await chat.waitAt(id, { proposal: { answer } });
  await chat.quiet();
  expect(labelsOf(chat.group.messages[1])).toEqual(["Propose", "Stop…"]);
  expect(await chat.say(`take ${id}`)).toEqual([expect.stringContaining("cannot be shown whole")]);
  await chat.say(`answer ${id} ${answer}`);
  await chat.say("yes");
  await chat.until(id, { status: "done" });
});
