import { expect, test } from "vitest";
import { startServer } from "../../../test/server.ts";
import { readAudit } from "../../auth/audit.ts";
import { createOwnerToken } from "../../auth/tokens.ts";

const source = "description: Mine\nsteps:\n  a: { run: ls }\n";

test("an admin overrides, changes and deletes a flow, and never overwrites unseen", async () => {
  const server = await startServer();
  async function send(method, query, body, token = server.token) {
    const headers = { authorization: `Bearer ${token}` };
    const reply = await fetch(`${server.url}/api/flows/ship${query}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    return { status: reply.status, ...(await reply.json()) };
  }
  const member = await createOwnerToken(server.app, "member");
  expect(await send("PUT", "", { source }, member)).toMatchObject({ status: 403 });
  expect(await send("PUT", "", { source: "steps: {}" })).toMatchObject({ status: 400 });

  const { hash, ...saved } = await send("PUT", "", { source });
  expect(saved).toMatchObject({ status: 200, scope: "project", overrides: "builtin" });
  expect(await send("GET", "?scope=builtin")).toMatchObject({ overridden_by: "project" });
  expect(await send("PUT", "", { source })).toMatchObject({ status: 409 });
  expect(await send("PUT", "", { source: `${source}# more`, replaces: hash })).toMatchObject({ status: 200 });
  expect(await send("PUT", "", { source, replaces: hash })).toMatchObject({ status: 409 });

  expect(await send("DELETE", `?hash=${hash}`)).toMatchObject({ status: 409 });
  expect(await send("DELETE", "", undefined, member)).toMatchObject({ status: 403 });
  expect(await send("DELETE", "")).toMatchObject({ status: 200 });
  expect(await send("GET", "")).toMatchObject({ scope: "builtin" });
  const { items } = await readAudit(server.app, { limit: 3 });
  expect(items.map(({ action }) => action)).toEqual(["flow_deleted", "flow_saved", "flow_saved"]);
});
