import { expect, test } from "vitest";
import { startTeam } from "../../test/team.ts";
import { appRouter } from "../api/router.ts";

const gate = { description: "Ask first", steps: { review: { ask: "Ship it?" } } };
const procedures = Object.entries(appRouter._def.procedures).map(([name, { _def }]) => ({ name, ..._def }));

/** What a viewer may change, because it is theirs alone. */
const personal = /^(account|away|push|tokens)\./;

async function openWait(owner) {
  const { id } = (await owner.post("/api/flow-runs", { flow: "gate" })).body;
  const read = async () => (await owner.get(`/api/flow-runs/${id}`)).body;
  await expect.poll(read).toMatchObject({ status: "waiting" });
  return { id, read, answer: { wait_id: (await read()).needs_you.wait_id, answer: "yes" } };
}

test("a viewer, an expired token, an agent token and a stranger cannot answer, and a member can", async () => {
  const { app, owner, join, tokenOf, client } = await startTeam({ flows: { gate } });
  const { id, read, answer } = await openWait(owner);
  const expired = await tokenOf(owner, "admin", 1);
  await app.db.prisma.apiToken.update({ where: { id: expired.id }, data: { expiresAt: new Date() } });

  for (const [caller, refusal] of [
    [await join("Vic", "viewer"), "forbidden"],
    [await tokenOf(owner, "viewer"), "forbidden"],
    [await tokenOf(owner, "agent"), "forbidden"],
    [expired, "unauthorized"],
    [client({ "x-forwarded-for": "127.0.0.1" }), "unauthorized"],
  ]) {
    expect((await caller.post(`/api/flow-runs/${id}/answer`, answer)).body.error).toBe(refusal);
    await expect(caller.mutate("waits.answer", { id, ...answer })).rejects.toMatchObject({ refusal });
  }
  expect((await read()).needs_you.wait_id).toBe(answer.wait_id);

  const ana = await join("Ana", "member");
  expect((await ana.post("/api/worker")).status).toBe(403);
  expect((await ana.post(`/api/flow-runs/${id}/answer`, answer)).status).toBe(200);
  await owner.mutate("team.remove", { id: ana.id });
  expect((await owner.get(`/api/flow-runs/${id}/history`)).body.items).toContainEqual(
    expect.objectContaining({ type: "answer", actor: "Ana" }),
  );
});

test("a command step on the server's own machine cannot answer", async () => {
  const call = `fetch(process.env.TARGET, {
    method: "POST",
    body: process.env.BODY,
    headers: process.env.NEEDS_YOU_TOKEN ? { authorization: "Bearer " + process.env.NEEDS_YOU_TOKEN } : {},
  }).then((reply) => process.stdout.write("status " + reply.status))`;
  const caller = {
    description: "Call the API",
    args: { target: { type: "string" }, body: { type: "string" } },
    steps: {
      call: { run: "node", stdin: call, env: { TARGET: "{{ args.target }}", BODY: "{{ args.body }}" } },
    },
  };
  const { url, owner, app } = await startTeam({ flows: { gate, caller } });
  const { id, read, answer } = await openWait(owner);

  const args = { target: `${url}/api/flow-runs/${id}/answer`, body: JSON.stringify(answer) };
  async function expectCall(outcome) {
    const started = (await owner.post("/api/flow-runs", { flow: "caller", args })).body;
    await expect
      .poll(async () => (await owner.get(`/api/flow-runs/${started.id}`)).body)
      .toMatchObject({ steps: { call: outcome } });
  }

  await expectCall({ error: expect.stringContaining("ECONNREFUSED") });
  // Even where a grant lets it reach the server, it has no credential.
  await app.db.prisma.project.updateMany({
    data: { access: JSON.stringify({ hosts: [new URL(url).host] }) },
  });
  await expectCall({ result: "status 401" });
  expect((await read()).status).toBe("waiting");
});

test("no procedure is open to a stranger or an agent token, and none that changes shared things to a viewer", async () => {
  const { owner, join, tokenOf, client } = await startTeam();
  const [viewer, agent] = [await join("Vic", "viewer"), await tokenOf(owner, "agent")];
  async function refusalOf(caller, { name, type }) {
    const { body } = await (type === "mutation" ? caller.post : caller.get)(`/api/trpc/${name}`);
    return /"refusal":"(\w+)"/.exec(typeof body === "string" ? body : JSON.stringify(body))?.[1];
  }

  for (const procedure of procedures) {
    const { name, type } = procedure;
    expect(await refusalOf(client(), procedure), name).toBe("unauthorized");
    expect(await refusalOf(agent, procedure), name).toBe("forbidden");
    if (type === "mutation" && !personal.test(name))
      expect(await refusalOf(viewer, procedure), name).toBe("forbidden");
  }
  for (const path of ["/api/flows", "/api/openapi.json", "/api/audit.csv"]) {
    expect((await agent.get(path)).status).toBe(403);
  }
});
