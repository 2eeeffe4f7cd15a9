import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { freshDatabase } from "../../test/database.ts";

// The launcher only acts under an old Node, so this one claims to be 20, in the launcher alone.
const asNode20 = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.0.0"})';

function needsYou(args, env = {}) {
  const child = execa(process.execPath, ["--import", asNode20, "bin/needs-you.js", ...args], {
    env,
    reject: false,
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });
  return child;
}

const newFolder = async () => (await freshDatabase()).dataDir;

async function serve(data, project) {
  const child = needsYou([
    "serve",
    "--data",
    data,
    "--port",
    "0",
    ...(project ?? ["--project", await newFolder()]),
  ]);
  const [url, link] = await new Promise((resolve, reject) => {
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
      if (/\nhttp\S+\n/.test(output)) resolve(output.match(/http:\S+/g));
    });
    child.then(reject);
  });
  return { child, url, link };
}

test("tokens made before the first start and beside the server work, each in its role", async () => {
  const data = await newFolder();
  const admin = await needsYou(["token", "create", "--data", data]);
  expect(admin).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^\S+$/), stderr: "" });
  const { url } = await serve(data);
  const viewer = await needsYou(["token", "create", "--data", data, "--role", "viewer"]);
  const drive = ({ stdout }) =>
    fetch(`${url}/api/worker`, { method: "POST", headers: { authorization: `Bearer ${stdout}` } });
  expect((await drive(admin)).status).toBe(200);
  expect((await drive(viewer)).status).toBe(403);
});

test("serve and login print different links to the server's address", async () => {
  const data = await newFolder();
  const { url, link } = await serve(data);
  const { stdout } = await needsYou(["login", "--data", data]);
  expect([link, stdout].map((text) => new URL(text).origin)).toEqual([url, url]);
  expect(stdout).not.toBe(link);
});

test("in its own checkout, serve takes a project that is there already, names it, and adds none", async () => {
  const [data, shop] = [await newFolder(), await newFolder()];
  await needsYou(["project", "add", shop, "--name", "shop", "--data", data]);
  const { child } = await serve(data, []);
  child.kill();
  expect((await child).stdout).toContain(`Project: shop (${shop})`);
  expect((await needsYou(["project", "list", "--data", data])).stdout).toBe(`shop  ${shop}`);
});

test.for(["SIGTERM", "SIGINT"])("%s to the launcher shuts the server down cleanly", async (signal) => {
  const data = await newFolder();
  const { child } = await serve(data);
  child.kill(signal);
  expect(await child).toMatchObject({ exitCode: 0, stderr: "" });
  expect(existsSync(join(data, "needs-you.db-wal"))).toBe(false);
});

test("a second server is refused until the first one's launcher is killed", async () => {
  const data = await newFolder();
  const first = await serve(data);
  const second = await needsYou(["serve", "--data", data, "--port", "0"]);
  expect(second).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Another server is already running"),
  });
  process.kill(first.child.pid, "SIGKILL");
  const third = await serve(data);
  expect((await fetch(`${third.url}/api/health`)).status).toBe(200);
  await expect(fetch(`${first.url}/api/health`)).rejects.toThrow();
});

test("a port in use is refused before the database is touched", async () => {
  const data = await newFolder();
  const taken = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void taken.close());
  await once(taken, "listening");
  const result = await needsYou(["serve", "--data", data, "--port", String(taken.address().port)]);
  expect(result).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^needs-you: Port \d+ .* in use.*$/),
  });
  expect(existsSync(join(data, "needs-you.db"))).toBe(false);
});

test.for([
  { args: ["--project", "no-such-folder"], says: /no-such-folder as the project: it does not exist/ },
  { args: ["--project", "package.json"], says: /not a folder/ },
  { args: ["--data", "package.json"], says: /package\.json as the data folder/ },
  { args: ["--port", "80a"], says: /whole number/ },
  { args: ["--host", ""], says: /Name an address/ },
  { file: ["config.yaml", "concurency: 2\n"], says: /config\.yaml:1:1: .*concurrency/ },
  {
    file: ["needs-you.db", "not a database, though long enough"],
    says: /needs-you\.db: file is not a database/,
  },
  { env: { DATABASE_URL: "mysql://me:secret@db/x" }, says: /^needs-you: DATABASE_URL must begin/ },
])("serve refuses with $says and no stack trace", async ({ args = [], file, env, says }) => {
  const data = await newFolder();
  if (file) writeFileSync(join(data, file[0]), file[1]);
  const { exitCode, stderr } = await needsYou(["serve", "--data", data, "--port", "0", ...args], env);
  expect(stderr).toMatch(says);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(exitCode).toBe(1);
});

test("backup refuses an empty path without a stack trace", async () => {
  const { exitCode, stderr } = await needsYou(["backup", "", "--data", await newFolder()]);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/^error: .*Name a folder\.$/)]);
});

test("check refuses a file in a flows folder whose name no flow can have", async () => {
  const folder = await newFolder();
  const [draft, saved] = [join(folder, "My Flow.yaml"), join(folder, "flows", "My Flow.yaml")];
  mkdirSync(join(folder, "flows"));
  for (const file of [draft, saved]) writeFileSync(file, "description: Fine\nsteps:\n  a: { run: ls }\n");
  expect(await needsYou(["check", draft, saved])).toMatchObject({
    exitCode: 1,
    stdout: `${saved}:1:1: rename the file: a flow's name is 1 to 64 of a-z, 0-9, _ and -`,
  });
});

test("check gives one line for each error of each file, and fails only if there is one", async () => {
  const folder = await newFolder();
  const [good, bad, absent] = ["good", "bad", "absent"].map((name) => join(folder, `${name}.yaml`));
  writeFileSync(good, "description: Fine\nsteps:\n  a: { run: ls }\n");
  writeFileSync(bad, "description: Wrong\nsteps:\n  a:\n    run: ls\n    retrys: 1\n");
  expect(await needsYou(["check", good])).toMatchObject({ exitCode: 0, stdout: "" });
  const { exitCode, stdout } = await needsYou(["check", bad, absent, good]);
  expect(stdout.split("\n").map((line) => line.split(": ")[0])).toEqual([`${bad}:5:5`, `${absent}:1:1`]);
  expect(exitCode).toBe(1);
});

test("check warns of a child flow that the file's project lacks, and says nothing of a draft's", async () => {
  const [project, data] = [await newFolder(), await newFolder()];
  const folder = join(project, ".needs-you/flows");
  mkdirSync(folder, { recursive: true });
  const [saved, draft] = [join(folder, "parent.yaml"), join(project, "parent.yaml")];
  writeFileSync(join(folder, "sibling.yaml"), "description: Fine\nsteps:\n  a: { run: ls }\n");
  for (const file of [saved, draft])
    writeFileSync(file, "description: Fine\nsteps:\n  a: { flow: sibling }\n  b: { flow: elsewhere }\n");
  expect(await needsYou(["check", "--data", data, saved, draft])).toMatchObject({
    exitCode: 0,
    stdout: "",
    stderr: expect.stringMatching(
      /^\S+flows\/parent.yaml:4:14: warning: there is no flow named "elsewhere".*$/,
    ),
  });
});
