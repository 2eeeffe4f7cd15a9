import { once } from "node:events";
import { request } from "node:http";
import { buffer, text } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { startTeam } from "../../test/team.ts";
import { createOwnerToken } from "../auth/tokens.ts";

const streams = vi.hoisted(() => ({ open: 0 }));

// The real router, with procedures added that show what reaches them.
vi.mock("../api/router.ts", async (original) => {
  const { z } = await import("zod");
  const { Refusal } = await import("../errors.ts");
  const { router, memberProcedure: procedure } = await import("../api/trpc.ts");
  const probe = router({
    read: procedure
      .meta({ openapi: { method: "GET", path: "/probes/{id}" } })
      .input(
        z.object({
          id: z.int(),
          on: z.boolean().optional(),
          q: z.string().optional(),
          n: z.int().array().optional(),
        }),
      )
      .query(({ input }) => input),
    write: procedure
      .meta({ openapi: { method: "POST", path: "/probes/{id}" } })
      .input(z.strictObject({ id: z.int(), runs: z.int().min(1), text: z.string() }))
      .mutation(({ input, ctx }) => ({ ...input, via: ctx.actor.via })),
    fail: procedure.meta({ openapi: { method: "POST", path: "/probes/fail" } }).mutation(() => {
      throw new Error("SELECT secret FROM /private/path");
    }),
    refuse: procedure.meta({ openapi: { method: "POST", path: "/probes/refuse" } }).mutation(() => {
      throw new Refusal("wait_changed", "Ana answered.");
    }),
    watch: procedure.subscription(async function* ({ signal }) {
      streams.open++;
      try {
        yield "hello";
        if (!signal.aborted) await once(signal, "abort");
      } finally {
        streams.open--;
      }
    }),
  });
  return { appRouter: router({ ...(await original()).appRouter._def.record, probe }) };
});

async function start() {
  const team = await startTeam();
  const token = await createOwnerToken(team.app, "admin");
  return { ...team, token, api: team.bearer(token) };
}

test("path and query parameters are converted, and a JSON body never is", async () => {
  const { api } = await start();

  expect((await api.get("/api/probes/7?on=false&q=007&n=1&n=2")).body).toEqual({
    id: 7,
    on: false,
    q: "007",
    n: [1, 2],
  });
  expect((await api.get("/api/probes/7?on=&q=&n=")).body).toEqual({ id: 7 });
  expect((await api.get("/api/probes/0x7?on=no")).body.message).toBe(
    "id must be a number; on must be true or false",
  );
  expect((await api.get("/api/probes/7?q=a&q=b")).body.message).toBe("q is given more than once");
  expect(await api.post("/api/probes/7", { runs: "2", txet: "" })).toMatchObject({
    status: 400,
    body: {
      error: "invalid",
      message: "runs must be a number; text is required; The input has no field named txet",
    },
  });
  expect((await api.post("/api/probes/7", { id: 8, runs: 2, text: "" })).body).toMatchObject({
    id: 7,
    via: "api",
  });
});

test("no field is passed over: one in a POST's query or a DELETE's body counts, and a misspelt filter is refused", async () => {
  const { api } = await start();
  const source = "description: Mine\nsteps: { a: { ask: Go? } }";
  for (const scope of ["project", "global"])
    await api.send("PUT", `/api/flows/mine?scope=${scope}`, { source });

  const body = '{"scope": "global"}';
  await api.send("DELETE", "/api/flows/mine", body, { "content-length": body.length });

  expect((await api.get("/api/flows/mine")).body).toMatchObject({ scope: "project", overrides: null });
  expect((await api.post("/api/flow-runs?project=other", { flow: "mine" })).status).toBe(404);
  expect((await api.get("/api/flow-runs?state=waiting")).body.message).toContain('did you mean "status"?');
  expect((await api.get("/api/flow-runs?_=1700000000")).status).toBe(200);
});

test("a project is named in a query by its name, even one of digits, or by its id", async () => {
  const { api } = await start();
  await api.send("PATCH", "/api/projects/1", { name: "2024" });
  await api.post("/api/flow-runs", { flow: "ask", args: { question: "Go?" } });

  for (const project of ["2024", "1"]) {
    expect((await api.get(`/api/flow-runs?project=${project}`)).body.items).toHaveLength(1);
    expect((await api.get(`/api/flows/ask?project=${project}`)).status).toBe(200);
  }
  expect((await api.get("/api/flow-runs?project=shp")).status).toBe(404);
});

test("a body is read as JSON however it is sent, and an empty one counts as {}", async () => {
  const { api } = await start();
  const body = '{"runs": 1, "text": "é"}';

  for (const [sent, headers] of [
    [body, { "content-type": "application/x-www-form-urlencoded" }],
    [body, { "transfer-encoding": "chunked" }],
    [`\ufeff${body}\r\n`, { "content-type": "application/json; charset=utf-8" }],
  ]) {
    expect((await api.post("/api/probes/1", sent, headers)).body.text).toBe("é");
  }
  expect((await api.post("/api/probes/1", "")).body.message).toBe("runs is required; text is required");
  for (const bad of ["{runs: 1}", "[]", "null", Buffer.from(body, "latin1")]) {
    expect((await api.post("/api/probes/1", bad)).body).toEqual({
      error: "invalid",
      message: expect.stringContaining("JSON"),
    });
  }
});

test("a stranger gets 401 before any other refusal, and a member 404 for an unknown route", async () => {
  const { api, client } = await start();

  for (const path of ["/api/nothing", "/api/probes/x", "/api"]) {
    expect(await client().post(path, "{")).toMatchObject({ status: 401, body: { error: "unauthorized" } });
  }
  expect((await client().get("/api/trpc/nothing")).status).toBe(401);
  await expect(client().mutate("probe.write")).rejects.toMatchObject({ refusal: "unauthorized" });
  expect(await api.get("/api/nothing")).toMatchObject({ status: 404, body: { error: "not_found" } });
  expect((await client().get("/api/health")).status).toBe(200);
});

test.each([
  ["/api/probes/1", { "content-length": 50_000_000 }],
  ["/api/probes/1", {}],
  ["/api/trpc/probe.write", { "content-type": "application/json" }],
  ["/api/auth/sign-in", {}],
])("a body past 1 MB is refused before it has all been sent, at %s with %j", async (path, headers) => {
  const { url, token } = await start();
  const sending = request(url + path, {
    method: "POST",
    headers: { ...headers, authorization: `Bearer ${token}` },
  });
  sending.write("x".repeat(1024 * 1024 + 1));

  const [reply] = await once(sending, "response");

  expect(reply.statusCode).toBe(413);
  expect(await text(reply)).toContain("too_large");
  sending.destroy();
});

test("a refusal keeps its code, and an unexpected error is logged but not shown", async () => {
  const { app, api } = await start();
  const logged = vi.spyOn(app.logger, "error").mockImplementation(() => {});

  const refused = await api.post("/api/probes/refuse");
  expect([refused.status, refused.body]).toEqual([409, { error: "wait_changed", message: "Ana answered." }]);
  await expect(api.mutate("probe.refuse")).rejects.toMatchObject({ refusal: "wait_changed" });
  await expect(api.mutate("probe.write", { id: 1, runs: 0, text: "" })).rejects.toMatchObject({
    refusal: "invalid",
    message: "runs must be at least 1",
  });
  expect(logged).not.toHaveBeenCalled();

  for (const path of ["/api/probes/fail", "/api/trpc/probe.fail"]) {
    const { status, body } = await api.post(path);
    expect(status).toBe(500);
    expect(JSON.stringify(body)).not.toMatch(/SELECT|private|\.ts/);
    expect(logged.mock.lastCall[0].err.message).toContain("SELECT");
    logged.mockClear();
  }
});

test("large replies are compressed, and small ones are not", async () => {
  const { api } = await start();
  const send = (size) =>
    api.open("POST", "/api/probes/1", { runs: 1, text: "x".repeat(size) }, { "accept-encoding": "gzip" });

  expect(JSON.parse(gunzipSync(await buffer(await send(100_000)))).text).toHaveLength(100_000);
  expect(JSON.parse(await text(await send(10))).text).toHaveLength(10);
});

test("the OpenAPI document describes each route, and errors as they are sent", async () => {
  const { api } = await start();

  const { paths, components } = (await api.get("/api/openapi.json")).body;

  const { requestBody, parameters, responses } = paths["/probes/{id}"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["runs", "text"]);
  expect(parameters).toMatchObject([{ in: "path", name: "id" }]);
  expect(Object.keys(responses)).toEqual(["200", "default"]);
  expect(components.schemas.Error.required).toEqual(["error", "message"]);
  expect(paths["/members/{id}"].delete.description).toBe("Role: admin.");
  expect(paths["/attachments"].post).toMatchObject({
    description: "Role: member.",
    parameters: [{ in: "query", name: "name", required: true }],
  });
  expect((await api.post("/api/probes/1", { runs: "2", text: "" })).status).toBe(400);
});

async function watch(client) {
  const reply = await client.open("GET", "/api/trpc/probe.watch", undefined, { "accept-encoding": "gzip" });
  const stream = { reply, received: "" };
  reply.on("data", (chunk) => {
    stream.received += chunk;
  });
  await expect.poll(() => stream.received).toContain("hello");
  return stream;
}

test("a stream ends when its member is removed or demoted, signs out or loses the token, and others go on", async () => {
  const { owner, join, tokenOf } = await start();
  const [ana, ben] = [await join("Ana", "admin"), await join("Ben", "member")];
  const token = await tokenOf(owner, "member");
  const bystander = await watch(owner);

  for (const [client, end] of [
    [token, () => owner.mutate("tokens.revoke", { id: token.id })],
    [ana, () => owner.mutate("team.changeRole", { id: ana.id, role: "member" })],
    [ana, () => owner.mutate("team.remove", { id: ana.id })],
    [ben, () => ben.post("/api/auth/sign-out")],
  ]) {
    const { reply } = await watch(client);
    await Promise.all([once(reply, "end"), end()]);
    await expect.poll(() => streams.open).toBe(1);
  }

  expect((await ana.get("/api/trpc/probe.watch")).body).toContain('"refusal":"unauthorized"');
  bystander.reply.destroy();
  await expect.poll(() => streams.open).toBe(0);
});

test("a stream ends when another process revokes its token", async () => {
  const { app, api } = await start();
  const { reply } = await watch(api);

  await app.db.prisma.apiToken.deleteMany();

  await expect.poll(() => reply.complete).toBe(true);
});
