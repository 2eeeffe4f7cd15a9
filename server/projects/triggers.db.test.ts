import { expect, test } from "vitest";
import { tempFolder } from "../../test/git.ts";
import { startServer } from "../../test/server.ts";

test("removing a project names and pauses its schedules and webhooks, and no others", async () => {
  const server = await startServer();
  const path = tempFolder();
  const { id: project } = await server.api("/projects", { path });
  const target = { flow: "ask", args: { question: "Go?" } };
  const timing = { cron: "0 3 * * *", time_zone: "UTC" };
  const nightly = await server.api("/schedules", { name: "Nightly", ...timing, ...target, project });
  await server.api("/schedules", { name: "Elsewhere", ...timing, ...target });
  const hook = await server.api("/incoming-webhooks", {
    name: "Issues",
    scheme: "bearer",
    ...target,
    project,
  });

  const headers = { authorization: `Bearer ${server.token}` };
  const reply = await fetch(`${server.url}/api/projects/${project}`, { method: "DELETE", headers });
  expect((await reply.json()).paused).toEqual(["the schedule “Nightly”", "the webhook “Issues”"]);
  expect((await server.api("/schedules")).items).toMatchObject([
    { paused: true, next: [] },
    { paused: false },
  ]);
  expect((await server.api("/incoming-webhooks")).items).toMatchObject([{ paused: true }]);

  const resume = (path) => server.send(`${path}/pause`, { paused: false });
  for (const path of [`/schedules/${nightly.id}`, `/incoming-webhooks/${hook.id}`])
    expect((await resume(path)).body.message).toContain("was removed");
  await server.api("/projects", { path });
  expect((await resume(`/schedules/${nightly.id}`)).body.paused).toBe(false);
});
