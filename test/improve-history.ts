import { expect } from "vitest";
import { improver, ship } from "./improve-flow.ts";
import { startServer } from "./server.ts";

/** Runs `ship` once for each task, and answers its review. */
export async function shipAll(server, tasks: string[]) {
  const ids = [];
  for (const task of tasks) ids.push(await server.start("ship", { task }));
  await Promise.all(
    ids.map(async (id) => {
      await expect.poll(async () => (await server.get(id)).status).not.toBe("running");
      if ((await server.get(id)).status === "waiting") await server.act(id, "answer", { answer: "yes" });
      await expect.poll(async () => (await server.get(id)).status).not.toBe("running");
    }),
  );
  return ids;
}

/** A server whose project has `ship`, with a flow run for each task. */
export async function serverWithHistory(tasks = ["hard", "easy", "easy"], options = {}) {
  const server = await startServer({ flows: { ship }, git: true, script: improver(), ...options });
  await shipAll(server, tasks);
  return server;
}
