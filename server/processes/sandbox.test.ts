import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import which from "which";
import { boundaryFor, runInside, setVariables } from "../../test/boundary.ts";
import { tempFolder, writeFiles } from "../../test/git.ts";
import { packageRoot } from "../package-files.ts";
import { checkBoundary } from "./check-boundary.ts";
import { fileRules } from "./file-rules.ts";
import { explainProbe } from "./sandbox.ts";
import { seatbeltProfile } from "./seatbelt.ts";
import { startProcess } from "./start-process.ts";

function homeWith(files) {
  const home = tempFolder();
  writeFiles(home, files);
  setVariables({ HOME: home });
  return home;
}

describe.runIf(process.platform === "linux")("the sandbox's files", () => {
  test("the home folder is hidden, and what is written to it or to /tmp reaches nobody", async () => {
    const home = homeWith({ ".ssh/id": "hush", ".bashrc": "mine" });
    const name = `/tmp/canary-${crypto.randomUUID()}`;
    const { output } = await runInside(
      `cat ~/.ssh/id; echo x >> ~/.bashrc && echo x > ${name} && echo wrote`,
    );
    expect(output).toMatch(/No such file.*\nwrote/);
    expect(readFileSync(join(home, ".bashrc"), "utf8")).toBe("mine");
    expect(existsSync(name)).toBe(false);
    expect((await runInside(`cat ${name}`)).ok).toBe(false);
  });

  test("a grant opens one path, for reading or for writing, also through a link", async () => {
    const home = homeWith({ "sets/a": "data", "other/b": "hush" });
    const [cwd, scratch] = [tempFolder(), tempFolder()];
    symlinkSync(join(home, "sets"), join(home, "datasets"));
    const script = `cat ~/datasets/a && ! touch ~/datasets/b && ! cat ~/other/b && touch ${scratch}/c`;
    expect((await runInside(script, { cwd, read: ["~/datasets"], write: [cwd, scratch] })).ok).toBe(true);
    expect([readdirSync(join(home, "sets")), readdirSync(scratch)]).toEqual([["a"], ["c"]]);
  });

  test("git keeps the user's name and ignore rules, and loses the credentials and signing", async () => {
    homeWith({
      ".gitconfig":
        '[include]\npath = ~/.me\n[commit]\ngpgSign = true\n[url "https://me:hush@forge.test/"]\ninsteadOf = f:',
      ".me": "[user]\nname = Ada\nemail = ada@shop.test\n[github]\ntoken = hush",
      ".config/git/ignore": "*.log",
    });
    setVariables({ XDG_CONFIG_HOME: undefined, GIT_CONFIG_GLOBAL: undefined });
    const script =
      "git init -q; touch a a.log; git add .; git commit -qm A; git show --format=%an --name-only; grep -r hush ~";
    expect((await runInside(script)).output).toBe("Ada\n\na\n");
  });

  test("a write that could only be lost fails", async () => {
    expect((await runInside("mkdir -p /srv/reports")).output).toContain("Read-only");
  });

  test("toolchains on the PATH run, and the files beside them stay hidden", async () => {
    const tool = (name) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/${name}"`;
    const programs = {
      ".nvm/versions/node/v1/bin/one": tool("one"),
      "sdk/two/bin/two": tool("two"),
      ".local/share/three/bin/three": tool("three"),
      ".cargo/bin/four": "#!/bin/sh\ncat ~/.rustup/four",
    };
    const home = homeWith({
      ...programs,
      ".nvm/versions/node/v1/lib/one": "1",
      "sdk/two/lib/two": "2",
      ".local/share/three/lib/three": "3",
      ".rustup/four": "4",
      ".local/bin/.keep": "",
      ...{
        ".cargo/credentials.toml": 'token = "hush"',
        ".local/share/keyrings/a": "hush",
        "sdk/notes": "hush",
      },
    });
    for (const name of Object.keys(programs)) chmodSync(join(home, name), 0o755);
    symlinkSync("../share/three/bin/three", join(home, ".local/bin/three"));
    const folders = [".nvm/versions/node/v1/bin", "sdk/two/bin", ".local/bin", ".cargo/bin", "."];
    setVariables({ PATH: [...folders.map((name) => join(home, name)), process.env.PATH].join(":") });
    const script = "one; two; three; four; grep -rs hush ~; touch ~/.cargo/bin/five 2>/dev/null";
    expect(await runInside(script)).toMatchObject({ output: "1234", ok: false });
  });

  test("the data folder is hidden inside a granted folder, and cannot be moved away", async () => {
    const [cwd, elsewhere] = [tempFolder(), tempFolder()];
    const dataDir = join(cwd, "state/data");
    writeFiles(elsewhere, { "real.yaml": "hush" });
    writeFiles(dataDir, { "needs-you.db": "hush", "worktrees/2/file": "hush" });
    symlinkSync(join(elsewhere, "real.yaml"), join(dataDir, "config.yaml"));
    const script = `grep -rs hush . ${elsewhere}; ! touch state/data/a && ! mv state aside && touch state/b`;
    const { ok, output } = await runInside(script, { cwd, dataDir, write: [cwd, elsewhere] });
    expect(output).not.toContain("hush");
    expect(ok).toBe(true);
  });

  test("settings that are first written after the process has started are hidden too", async () => {
    const cwd = tempFolder();
    const dataDir = join(cwd, "data");
    writeFiles(dataDir, { "needs-you.db": "" });
    const command = ["sh", "-c", "echo up; read go; cat data/config.yaml"];
    const started = await startProcess(boundaryFor({}, { dataDir, write: [cwd] }), { command, cwd });
    await once(started.stdout, "data");
    writeFiles(dataDir, { "config.yaml": "hush" });
    started.stdin.end("\n");
    expect(await text(started.stderr)).toContain("No such file");
  });

  test("a link that a step left in its workspace makes nothing readable", async () => {
    const home = homeWith({ "private/key": "hush" });
    const cwd = tempFolder();
    symlinkSync(join(home, "private"), join(cwd, "link"));
    const more = { cwd, read: [join(cwd, "link")], readOnly: [join(cwd, "link")] };
    expect((await runInside("cat link/key", more)).output).toContain("No such file");
  });

  test("a unix socket of the host is hidden even in a readable folder, unless it is granted", async () => {
    const project = tempFolder();
    const path = join(project, "canary.sock");
    const server = createServer((socket) => socket.end("hello"));
    await once(server.listen(path), "listening");
    onTestFinished(() => void server.close());
    const script = `${process.execPath} -e 'require("net").connect("${path}").pipe(process.stdout)'`;
    expect((await runInside(script, { readOnly: [project] })).ok).toBe(false);
    expect((await runInside(script, { read: [path] })).output).toBe("hello");
  });

  test("PostgreSQL's socket and password file are hidden, even in a granted folder", async () => {
    const cwd = tempFolder();
    writeFiles(cwd, { ".s.PGSQL.6543": "hush", pgpass: "hush" });
    setVariables({
      DATABASE_URL: `postgres:///needs_you?host=${cwd}&port=6543`,
      PGPASSFILE: join(cwd, "pgpass"),
    });
    expect((await runInside("cat .s.PGSQL.6543 pgpass", { cwd })).output).not.toContain("hush");
  });

  test("it shows no process of the server's, and grants no capability", async () => {
    const { output } = await runInside("cat /proc/[0-9]*/comm /proc/self/status");
    expect(output).toMatch(/^bwrap\n((bash|cat|sandbox-network|perl)\n)+Name:/);
    expect(output).toMatch(/CapEff:\s+0+\n/);
  });

  test("the product's own files cannot be written, and the rest of its checkout can", async () => {
    const script = "test ! -w node_modules && test -w server && test -w .";
    expect((await runInside(script, { cwd: packageRoot })).ok).toBe(true);
  });

  test.each(["with", "without"])(
    "changes to a throwaway folder work and are dropped, %s overlays",
    async (overlays) => {
      const [cwd, bin] = [tempFolder(), tempFolder()];
      const older = `#!/bin/sh\ncase "$*" in *--overlay-src*) exit 1 ;; esac\nexec ${which.sync("bwrap")} "$@"`;
      if (overlays === "without") writeFileSync(join(bin, "bwrap"), older, { mode: 0o755 });
      setVariables({ PATH: `${bin}:${process.env.PATH}` });
      vi.resetModules();
      const { runInside } = await import("../../test/boundary.ts");
      writeFiles(cwd, { "a/file": "old" });
      const more = { cwd, write: [], throwaway: [cwd] };
      expect((await runInside("printf new > a/file && touch b && cat a/file", more)).output).toBe("new");
      expect([readdirSync(cwd), readFileSync(join(cwd, "a/file"), "utf8")]).toEqual([["a"], "old"]);
    },
  );

  test("a library that a step's variables name is not loaded outside the sandbox", async () => {
    const cwd = tempFolder();
    const variables = { LD_DEBUG: "libs", LD_DEBUG_OUTPUT: join(cwd, "loaded") };
    await runInside("true", { cwd, variables });
    const loaded = readdirSync(cwd)
      .map((name) => readFileSync(join(cwd, name), "utf8"))
      .join("");
    expect([loaded.includes("bash"), loaded.includes("bwrap")]).toEqual([true, false]);
  });

  test("doctor's canaries are out of reach", async () => {
    expect(await checkBoundary()).toEqual([]);
  });
});

test("where AppArmor restricts user namespaces, the remedy is a profile for bubblewrap", () => {
  const { problem, command } = explainProbe("setting up uid map: Permission denied", "/usr/bin/bwrap", true);
  expect(problem).toContain("AppArmor");
  expect(command).toMatch(/\/usr\/bin\/bwrap flags=\(unconfined\) \{ userns, \}.*apparmor_parser -r/);
});

test("the macOS profile denies by default, and allows what the same rules allow", () => {
  const home = homeWith({ "work/a": "", "project/a": "" });
  const boundary = boundaryFor({}, { write: [join(home, "work")], readOnly: [join(home, "project")] });
  const layout = { ...fileRules(boundary, []), scratch: { root: "/scratch" }, network: { ports: [4000] } };
  const lines = seatbeltProfile(layout).split("\n");
  const expected = [
    "(deny file-read-data file-write*)",
    `(deny file-read-data file-write* (subpath "${home}"))`,
    `(allow file-read-data file-write* (subpath "${home}/work"))`,
    `(allow file-read-data (subpath "${home}/project"))`,
    "(deny network-outbound)",
    '(allow network-outbound (remote ip "localhost:4000"))',
  ];
  expect(lines.filter((line) => expected.includes(line))).toEqual(expected);
});
