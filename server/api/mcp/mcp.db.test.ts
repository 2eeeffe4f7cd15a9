import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { restClient, startServer } from "../../../test/server.ts";
import { readAudit } from "../../auth/audit.ts";
import { newMemberRow } from "../../auth/members.ts";
import { createOwnerToken } from "../../auth/tokens.ts";
import { act } from "../../flow-runs/act.ts";

const flows = {
  count: { args: { n: { type: "int", required: true } }, steps: { note: { run: "echo ran | tee -a ran" } } },
};
const source = 'description: Greet\nsteps:\n  hi: { set: { text: "{{ 1 | plus: 1 }}" } }\n';
const fileOf = (server, name) => join(server.projectDir, ".needs-you/flows", `${name}.yaml`);

async function connect(server, role = "agent", options = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const headers = { authorization: `Bearer ${await createOwnerToken(server.app, role)}` };
  const url = new URL(`${server.url}/api/mcp`);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    return isError ? { refused: content[0].text } : structuredContent;
  }
  return { client, call };
}

test.each(["agent", "admin"])("with an %s token, a start runs only once a person allows it", async (role) => {
  const server = await startServer({ flows });
  const { client, call } = await connect(server, role);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["list_flows", "start_flow", "save_flow", "get_flow_run"]);
  expect((await call("list_flows")).items).toContainEqual(
    expect.objectContaining({ name: "count", scope: "project", args: flows.count.args }),
  );

  expect((await call("start_flow", { flow: "count", args: { n: "2" } })).refused).toContain("whole number");
  const skipping = await call("start_flow", { flow: "count", args: { n: 2 }, asker: "" });
  expect(skipping.refused).toContain("asker");
  expect((await server.api("/flow-runs")).items).toEqual([]);

  const denied = await call("start_flow", { flow: "count", args: { n: 1 } });
  expect(await server.act(denied.id, "deny")).toMatchObject({ status: "stopped" });
  const { id, needs_you } = await call("start_flow", { flow: "count", args: { n: 2 } });
  expect(needs_you).toMatchObject({ cause: "approval", detail: { scope: "project", args: { n: 2 } } });
  expect(needs_you.question).toBe("An outside agent with owner's token “Command line” asks to start count.");
  await server.act(id, "allow");
  await expect.poll(() => call("get_flow_run", { id })).toMatchObject({ status: "done", result: "ran" });
  expect(server.lines("ran")).toEqual(["ran"]);
});

test("a viewer can read, but neither start nor save", async () => {
  const { call } = await connect(await startServer({ flows }), "viewer");
  expect((await call("list_flows")).items).not.toEqual([]);
  expect((await call("start_flow", { flow: "count", args: { n: 1 } })).refused).toContain("forbidden");
  expect((await call("save_flow", { name: "greet", source })).refused).toContain("forbidden");
});

test("a save is checked first, and written only when an admin allows it", async () => {
  const server = await startServer({ flows });
  const { call } = await connect(server);
  expect((await call("save_flow", { name: "../greet", source })).refused).toContain("a flow's name is");
  expect((await call("save_flow", { name: "greet", source: `${source}oops: 1` })).refused).toContain(
    "greet.yaml:4:1",
  );

  const old = readFileSync(fileOf(server, "count"), "utf8");
  const { id, args, needs_you } = await call("save_flow", { name: "count", source });
  expect(args).toEqual({ name: "count", scope: "project" });
  expect(needs_you).toMatchObject({ cause: "approval", detail: { source, replaces: old } });

  const { wait_id } = needs_you;
  const member = restClient(server.url, await createOwnerToken(server.app, "member"));
  expect((await member.send(`/flow-runs/${id}/allow`, { wait_id })).status).toBe(403);
  await server.app.db.prisma.user.create({ data: newMemberRow({ id: "ada", name: "Ada", role: "member" }) });
  const inChat = { kind: "person", id: "ada", name: "Ada", via: "chat" };
  await expect(act(server.app, id, { type: "allow", wait_id }, inChat)).rejects.toThrow("Only an admin");
  expect(readFileSync(fileOf(server, "count"), "utf8")).toBe(old);

  await server.act(id, "allow");
  await server.until(id, { status: "done" });
  expect(readFileSync(fileOf(server, "count"), "utf8")).toBe(source);
  expect((await readAudit(server.app, { limit: 1 })).items).toMatchObject([
    { actor: "owner", action: "flow_saved", detail: "count (project shop)" },
  ]);

  const override = await call("save_flow", { name: "ship", source });
  expect(override.needs_you.question).toContain("override the built-in flow");
  expect(await member.act(override.id, "deny")).toMatchObject({ status: "stopped" });
  expect(existsSync(fileOf(server, "ship"))).toBe(false);
});

test("a save leaves alone a file that changed meanwhile, and is harmless to repeat", async () => {
  const server = await startServer({ flows });
  const { id } = await (await connect(server)).call("save_flow", { name: "count", source });
  writeFileSync(fileOf(server, "count"), "# mine");
  await server.act(id, "allow");
  const { wait_id, question } = await server.waitAt(id, { cause: "failed" });
  expect(question).toContain("has changed");
  expect(readFileSync(fileOf(server, "count"), "utf8")).toBe("# mine");

  const member = restClient(server.url, await createOwnerToken(server.app, "member"));
  const tries = { retry: { wait_id }, "go-to": { wait_id, step: "save" }, take: { run_id: 1 } };
  for (const [action, body] of Object.entries(tries))
    expect((await member.send(`/flow-runs/${id}/${action}`, body)).status).toBe(403);

  writeFileSync(fileOf(server, "count"), source);
  await server.act(id, "retry");
  await server.until(id, { status: "done" });
});

test("a token has at most 20 open approvals, and holds up no other", async () => {
  const server = await startServer({ flows });
  const [noisy, other] = [await connect(server), await connect(server)];
  const start = ({ call }) => call("start_flow", { flow: "count", args: { n: 1 } });
  const replies = await Promise.all(Array.from({ length: 23 }, () => start(noisy)));
  expect(replies.filter(({ refused }) => refused?.includes("rate_limited"))).toHaveLength(3);
  expect(await start(other)).toMatchObject({ status: "waiting" });
  await server.act(replies.find(({ id }) => id).id, "deny");
  expect(await start(noisy)).toMatchObject({ status: "waiting" });
});

test("a client that speaks only revision 2026-07-28 is served", async () => {
  const server = await startServer({ flows });
  const { client, call } = await connect(server, "agent", {
    versionNegotiation: { mode: { pin: "2026-07-28" } },
  });
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  expect((await client.listTools()).tools).toHaveLength(4);
  const { needs_you } = await call("start_flow", { flow: "count", args: { n: 1 } });
  expect(needs_you.cause).toBe("approval");
});
