import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runOn } from "../../../test/command.ts";
import { createRepository, git, tempFolder } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { writeSite } from "../../../test/site.ts";
import { startTeam } from "../../../test/team.ts";

const flows = { gate: { steps: { gate: { ask: "Well?" } } } };
const newProject = () => writeSite({ dataDir: tempFolder(), projectDir: tempFolder() }, { flows }).projectDir;
const audited = async (owner) =>
  (await owner.get("/api/audit")).body.items
    .filter(({ action }) => /^(project|forge)_/.test(action))
    .map(({ action }) => action)
    .reverse();

test("an admin adds, changes and removes a project, and its history stays", async () => {
  const { owner } = await startTeam();
  const path = newProject();
  const { body: added } = await owner.post("/api/projects", { path, name: "docs", budget: { usd: 5 } });
  expect(added).toMatchObject({ name: "docs", path, budget: { usd: 5 }, setup: null, default: false });
  const change = async (fields) => (await owner.send("PATCH", `/api/projects/${added.id}`, fields)).body;
  const refused = { message: expect.stringContaining("not a git repository") };
  expect(await change({ setup: "npm ci" })).toMatchObject(refused);
  expect((await owner.post("/api/projects", { path: tempFolder(), setup: "make" })).body).toMatchObject(
    refused,
  );
  git(path, "init");
  expect(await change({ name: " manual ", setup: "npm ci" })).toMatchObject({
    name: "manual",
    setup: "npm ci",
    budget: { usd: 5 },
  });
  expect(await change({ setup: "", budget: {} })).toMatchObject({
    name: "manual",
    setup: null,
    budget: null,
  });

  const { id } = (await owner.post("/api/flow-runs", { flow: "gate", project: "manual" })).body;
  expect((await owner.send("DELETE", `/api/projects/${added.id}`)).body.message).toMatch(/1 open flow run/);
  await owner.post(`/api/flow-runs/${id}/stop`);
  expect((await owner.send("DELETE", `/api/projects/${added.id}`)).status).toBe(200);
  expect((await owner.get("/api/projects")).body.items).toMatchObject([{ name: "shop" }]);
  expect((await owner.get(`/api/flow-runs/${id}`)).body.status).toBe("stopped");
  expect((await owner.post("/api/flow-runs", { flow: "gate", project: "manual" })).status).toBe(404);

  expect((await owner.post("/api/projects", { path: newProject(), name: "manual" })).status).toBe(200);
  expect((await owner.post("/api/projects", { path })).body.id).toBe(added.id);
  expect((await audited(owner)).join(" ").replaceAll("project_", "")).toBe(
    "added changed changed changed removed added added",
  );
});

test("a bad project is refused with the reason, and only admins change anything", async () => {
  const { app, owner, join: addMember } = await startTeam();
  const [shop] = (await owner.get("/api/projects")).body.items;
  mkdirSync(join(app.dataDir, "backups"));
  for (const [body, says] of [
    [{ path: "src" }, /whole path/],
    [{ path: "/no/such/folder" }, /not a folder/],
    [{ path: "/a\0b" }, /not a folder/],
    [{ path: `${shop.path}/` }, /already the project "shop"/],
    [{ path: join(app.dataDir, "backups") }, /data folder/],
    [{ path: tempFolder(), name: "shop" }, /Another project/],
    [{ path: tempFolder(), name: "a\nb", budget: { usd: 0 } }, /one line.*budget\.usd must be more than 0/],
  ]) {
    expect((await owner.post("/api/projects", body)).body.message).toMatch(says);
  }
  expect((await owner.send("DELETE", `/api/projects/${shop.id}`)).body.message).toMatch(/--project/);

  const member = await addMember("Ada", "member");
  for (const route of [
    "POST projects",
    "PATCH projects/1",
    "DELETE projects/1",
    "PUT forges/a",
    "DELETE forges/a",
    "PATCH agents",
  ]) {
    const [method, path] = route.split(" ");
    expect(
      (await member.send(method, `/api/${path}`, method === "DELETE" ? undefined : {})).status,
      route,
    ).toBe(403);
  }
  expect((await owner.get("/api/projects")).body.items).toEqual([shop]);
});

test("a forge's token goes in and never comes out, and the project's origin is matched to it", async () => {
  const { app, owner } = await startTeam();
  const path = createRepository();
  git(path, "remote", "add", "origin", "https://me:in-origin@git.example.com/team/till.git");
  await owner.post("/api/projects", { path });
  const read = async () => (await owner.get("/api/forges")).body;
  const origin = { host: "git.example.com", repository: "team/till" };
  expect((await read()).projects).toMatchObject([
    { git: false },
    { git: true, origin: { ...origin, forge: null } },
  ]);

  await owner.send("PUT", "/api/forges/Git.Example.com", { kind: "gitea", token: " forge-token\n" });
  expect(app.settings().forges).toEqual({ "git.example.com": { kind: "gitea", token: "forge-token" } });
  expect(await read()).toMatchObject({
    items: [{ host: origin.host }],
    projects: [{}, { origin: { forge: "gitea" } }],
  });
  expect(JSON.stringify([await read(), (await owner.get("/api/audit")).body])).not.toMatch(
    /forge-token|in-origin/,
  );

  await owner.send("DELETE", "/api/forges/git.example.com");
  expect(readFileSync(join(app.dataDir, "config.yaml"), "utf8")).not.toContain("forge-token");
  expect(await audited(owner)).toEqual(["project_added", "forge_set", "forge_removed"]);
});

test("the command line changes projects before the first start and beside a server", async () => {
  const path = newProject();
  const unused = { dataDir: join(tempFolder(), "new") };
  await runOn(unused, "project", "add", path, "--name", "docs", "--usd", "2.5");
  expect((await runOn(unused, "project", "list")).stdout).toBe(`docs  ${path}  ($2.50 a day)`);
  expect((await runOn(unused, "project", "set", "docs", "--usd", "lots")).stderr).toMatch(
    /budget\.usd must be a number/,
  );

  const server = await startServer();
  await runOn(server, "project", "add", path, "--name", "docs", "--tokens", "9");
  git(path, "init");
  await runOn(server, "project", "set", "docs", "--setup", "make", "--no-budget");
  expect((await server.api("/projects")).items[1]).toMatchObject({
    name: "docs",
    setup: "make",
    budget: null,
  });
  await runOn(server, "project", "remove", "docs");
  expect((await server.api("/projects")).items).toHaveLength(1);
});
