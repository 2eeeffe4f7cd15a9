import { expect, test } from "vitest";
import { startChat } from "../../test/chat.ts";

test("a schedule and a chat message wait their turn in a project with a limit", async () => {
  const chat = await startChat("groupme", { flows: { work: { steps: { work: { run: "sleep 600" } } } } });
  const { prisma } = chat.app.db;
  await prisma.project.updateMany({ data: { atOnce: 1 } });
  const first = await chat.start("work");

  await chat.api("/schedules", { name: "Yearly", cron: "0 0 1 1 *", time_zone: "UTC", flow: "work" });
  await prisma.schedule.updateMany({ data: { nextAt: new Date() } });
  chat.app.scheduler.ring();
  await expect.poll(() => prisma.flowRun.count()).toBe(2);
  await chat.say("/flow work");
  expect(await chat.say("yes")).toEqual([expect.stringContaining("waits its turn")]);

  const statuses = async () => (await chat.api("/flow-runs")).items.map(({ status }) => status).reverse();
  expect(await statuses()).toEqual(["running", "backlog", "backlog"]);
  await chat.api(`/flow-runs/${first}/stop`, {});
  await expect.poll(statuses).toEqual(["stopped", "running", "backlog"]);
});
