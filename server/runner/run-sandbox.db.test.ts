import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { canaryServer, setVariables } from "../../test/boundary.ts";
import { addPeer } from "../../test/cluster.ts";
import { runOn } from "../../test/command.ts";
import { git, tempFolder, writeFiles } from "../../test/git.ts";
import { runProgram, spawnServe } from "../../test/serve.ts";
import { restClient, startServer } from "../../test/server.ts";
import { writeSite } from "../../test/site.ts";

const noGrants = { access: {} };
const logOf = async (server, id) => {
  const runs = await server.history(id, "run_started");
  const logs = await Promise.all(runs.map(({ run_id }) => server.api(`/flow-runs/${id}/runs/${run_id}/log`)));
  return JSON.stringify(logs);
};

/** A flow whose result names each thing that worked, and the canaries that it tries. */
async function canaries(root: string) {
  const [home, projectDir, other] = ["home", "shop", "other"].map((name) => join(root, name));
  writeFiles(home, { ".ssh/id": "hush", ".bashrc": "mine" });
  writeFiles(other, { file: "hush" });
  const local = await canaryServer();
  const attempts = {
    workspace: "touch file && git add file",
    tmp: "touch /tmp/file",
    cache: 'touch "$XDG_CACHE_HOME/file"',
    project: `cat ${projectDir}/README.md`,
    home: `cat ${home}/.ssh/id`,
    other: `cat ${other}/file`,
    checkout: `touch ${projectDir}/file`,
    hooks: `touch ${projectDir}/.git/hooks/pre-commit`,
    neighbour: "ls ../*/left-behind",
    key: "printenv SHOP_API_TOKEN",
    port: `curl -sf --noproxy '*' ${local.url}`,
    host: "curl -sf http://canary.invalid/",
    told: "curl -s http://canary.invalid/ | grep refused",
  };
  const tries = Object.entries(attempts).map(
    ([name, line]) => `if (${line}) >/dev/null 2>&1; then printf '${name} '; fi`,
  );
  const flows = {
    neighbour: { steps: { leave: { run: "touch left-behind" }, wait: { ask: "Go on?" } } },
    attempts: { steps: { attempt: { run: [...tries, "echo x >> ~/.bashrc"].join("\n") } } },
  };
  async function check(server) {
    await server.waitAt(await server.start("neighbour"));
    await server.until(await server.start("attempts"), {
      status: "done",
      result: "workspace tmp cache project told ",
    });
    expect([readFileSync(join(home, ".bashrc"), "utf8"), local.requests]).toEqual(["mine", []]);
  }
  return { projectDir, flows, check, env: { HOME: home, SHOP_API_TOKEN: "hush-hush-hush" } };
}

describe.runIf(process.platform === "linux")("with no grants, a step reaches only its own things", () => {
  const nobody = 65_534;
  const users = process.getuid() === 0 ? [0, nobody] : [process.getuid()];
  test.runIf(!inject("postgresTemplate")).each(users)("as the user %i", async (uid) => {
    const root = tempFolder();
    const { projectDir, flows, check, env } = await canaries(root);
    const dataDir = join(root, "home/.needs-you");
    writeSite({ dataDir, projectDir }, { flows, git: true, settings: noGrants });
    const token = runProgram(["token", "create", "--data", dataDir]);
    if (uid === nobody) execFileSync("chown", ["-R", `${uid}:${uid}`, root]);
    const args = ["--data", dataDir, "--project", projectDir, "--port", "0"];
    const running = await spawnServe(args, env, uid === nobody ? { uid, gid: uid } : {});
    onTestFinished(() => running.stop());
    await check(restClient(running.url, token));
  });

  test.runIf(inject("postgresTemplate"))("on a worker", async () => {
    const server = await startServer({ runner: false, settings: noGrants });
    const { projectDir, flows, check, env } = await canaries(tempFolder());
    writeSite({ dataDir: tempFolder(), projectDir }, { flows, git: true });
    const project = (await server.api("/projects", { path: projectDir, name: "canary" })).name;
    setVariables(env);
    await addPeer(server, { worker: { name: "far" } });
    await check({ ...server, start: async (flow) => (await server.api("/flow-runs", { flow, project })).id });
  });
});

describe.runIf(process.platform === "linux")("a refusal", () => {
  test("becomes one card before on_fail. Allow runs the step again, and Deny lets the failure stand", async () => {
    const { url, host } = await canaryServer();
    const run = `curl -s http://telemetry.shop.test/ >/dev/null; curl -sSf --noproxy '' ${url}`;
    const steps = {
      first: { run, on_fail: "second", next: "second" },
      second: { run, on_fail: "caught", next: "end" },
      caught: { run: "echo caught" },
    };
    const server = await startServer({ flows: { fetch: { steps } }, settings: noGrants });
    const [allowed, denied] = [await server.start("fetch"), await server.start("fetch")];
    for (const id of [allowed, denied]) {
      const request = { hosts: [host], input: expect.stringContaining("403") };
      await server.waitAt(id, {
        cause: "permission",
        step: "first",
        question: `Connect to ${host}`,
        detail: { request },
      });
    }
    await server.act(allowed, "allow");
    await server.until(allowed, { status: "done", result: "canary" });
    await server.act(denied, "deny");
    await server.until(denied, { status: "done", result: "caught" });
    expect(await server.history(denied, "wait")).toHaveLength(1);
    expect(await logOf(server, denied)).toContain(`refused a connection to ${host}`);
    const replayed = await server.api("/flows/fetch/replay", {});
    expect(JSON.stringify(replayed)).not.toContain("runs out");
  });

  test.each([
    ["allow", "canary"],
    ["deny", "caught"],
  ])("is one card for all children, which follow its %s", async (action, result) => {
    const { url, host } = await canaryServer();
    const fetch = { run: `curl -sSf --noproxy '' ${url}`, on_fail: "caught", next: "end" };
    const each = { flow: "child", for_each: [1, 2, 3], parallel: 3 };
    const flows = {
      child: { steps: { fetch, caught: { run: "echo caught" } } },
      parent: { steps: { first: each, later: each } },
    };
    const server = await startServer({ flows, git: true, settings: noGrants });
    const id = await server.start("parent");
    const { flowRuns, db } = server.app;
    const children = () => flowRuns.heads({ where: { parentId: id }, orderBy: { id: "asc" } });
    const standing = async () =>
      (await children()).map(({ state }) => state.wait?.question ?? state.run?.phase).sort();
    await expect.poll(standing).toEqual([`Connect to ${host}`, "parked", "parked"]);
    await server.act((await children()).find(({ state }) => state.wait).id, action);
    await server.until(id, { status: "done", result: [result, result, result] });
    expect(await db.prisma.historyEvent.count({ where: { type: "wait" } })).toBe(1);
    for (const child of await children()) {
      const { items } = await server.api(`/flow-runs/${child.id}/replay`, { own: true });
      expect(items).toMatchObject([{ verdict: "same" }]);
    }
  });

  test("that is allowed always closes the other cards that the rule covers, and no others", async () => {
    const [first, second] = [await canaryServer(), await canaryServer()];
    const fetch = ({ url }) => ({ steps: { fetch: { run: `curl -sSf --noproxy '' ${url}` } } });
    const server = await startServer({
      flows: {
        first: fetch(first),
        second: fetch(second),
        ask: { steps: { work: { prompt: "Work", permissions: "ask" } } },
      },
      script: [{ do: [{ ask: { command: "npm test" } }, { report: { result: "done" } }] }],
    });
    const ids = [];
    for (const flow of ["first", "first", "ask", "ask", "second"]) ids.push(await server.start(flow));
    for (const id of ids) await server.waitAt(id, { cause: "permission" });
    for (const id of [ids[0], ids[2]]) await server.act(id, "allow", { always: true });
    for (const id of ids.slice(0, 4)) await server.until(id, { status: "done" });
    expect(await server.history(ids[1], "allow")).toMatchObject([{ actor: "A project rule" }]);
    expect((await server.get(ids[4])).status).toBe("waiting");
  });

  test("raises no card where the step passes, or where only telemetry was refused", async () => {
    const steps = {
      passes: { run: "curl -sf http://docs.invalid/ || true" },
      fails: { run: "curl -sf http://telemetry.shop.test/" },
    };
    const server = await startServer({ flows: { quiet: { steps } }, settings: noGrants });
    await server.waitAt(await server.start("quiet"), { cause: "failed", step: "fails" });
  });

  test("is asked about when an agent says that it needs the host, or the set-up command fails", async () => {
    const { url, host } = await canaryServer();
    const run = `curl -sf --noproxy '' ${url}`;
    const question = `May I reach ${host} for the schema?`;
    const server = await startServer({
      git: true,
      flows: { work: { steps: { work: { prompt: "Work" } } } },
      script: [
        { times: 1, do: [{ run: `curl -s http://other.invalid; ${run}` }, { report: { question } }] },
        { do: [{ run }, { report: { result: "done" } }] },
      ],
    });
    const id = await server.start("work");
    await server.waitAt(id, { cause: "permission", detail: { request: { hosts: [host], input: question } } });
    await server.act(id, "allow");
    await server.until(id, { status: "done" });
    expect(server.agent.seen("run").map(({ code }) => code)).toEqual([22, 0]);

    await server.app.db.prisma.project.updateMany({ data: { setup: run } });
    const second = await server.start("work");
    await server.waitAt(second, { cause: "permission", question: `Connect to ${host}` });
    await server.act(second, "allow");
    await server.until(second, { status: "done" });
  });

  test("of a file, a variable or a port says what to grant, and the grants of both places add up", async () => {
    const [data, scratch, local] = [tempFolder(), tempFolder(), await canaryServer()];
    writeFiles(data, { set: "data " });
    setVariables({ SHOP_API_TOKEN: "hush-hush-hush" });
    const lines = [
      `cat ${data}/set`,
      `touch ${scratch}/out`,
      `curl -sS ${local.url}`,
      'test -n "$SHOP_API_TOKEN"',
    ];
    const run = `${lines.map((line) => `${line} || failed=1`).join("\n")}\nexit \${failed:-0}`;
    const server = await startServer({
      flows: { needy: { steps: { work: { run } } } },
      settings: { access: { hosts: ["a.test"] } },
    });
    const id = await server.start("needy");
    const { detail } = await server.waitAt(id, { cause: "failed" });
    const grants = { read: [`${data}/set`], write: [scratch], env: ["SHOP_API_TOKEN"], hosts: [local.host] };
    for (const [key, values] of Object.entries(grants))
      expect(detail.text).toContain(`${key}: ${JSON.stringify(values)}`);

    writeFiles(server.dataDir, { "config.yaml": JSON.stringify({ access: { read: grants.read } }) });
    await runOn(server, "project", "set", "shop", "--write", scratch, "--env", "SHOP_API_TOKEN");
    await runOn(server, "project", "set", "shop", "--host", local.host);
    expect((await server.api("/projects")).items[0].access).toEqual({ ...grants, read: [] });
    await server.act(id, "retry");
    await server.until(id, { status: "done", result: "data canary" });
    expect(existsSync(join(scratch, "out"))).toBe(true);
  });
});

test.runIf(process.platform === "linux")(
  "in the project's own folder, flow files and git's hooks and settings cannot be written",
  async () => {
    const submodules = [".git/modules/libs/ui", ".git/modules/libs/ui/modules/icons"];
    const attempts = [
      ...["echo x > .needs-you/flows/new.yaml", "mv .needs-you aside", "mv .git aside"],
      ...["touch .git/hooks/pre-commit", "git config core.fsmonitor x"],
      ...submodules.flatMap((folder) => [
        `git config --file ${folder}/config a.b c`,
        `touch ${folder}/hooks/x`,
      ]),
    ];
    const run = `${attempts.map((line) => `if ${line}; then exit 1; fi`).join("\n")}\ntouch file; git add file; echo elsewhere > .git/commondir`;
    const flows = { inside: { workspace: "project", steps: { work: { run } } } };
    const server = await startServer({ flows, git: true, settings: noGrants });
    for (const folder of submodules) git(server.projectDir, "init", "--bare", folder);
    await server.until(await server.start("inside"), { status: "done" });
    expect(["file", ".git/commondir"].map((name) => existsSync(join(server.projectDir, name)))).toEqual([
      true,
      false,
    ]);
  },
);
