import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { boundaryFor } from "../../test/boundary.ts";
import { tempFolder, writeFiles } from "../../test/git.ts";
import { settingsSchema } from "../settings/settings.ts";
import { startProcess } from "./start-process.ts";

const patiently = { timeout: 20_000 };

/** Process ids differ inside the sandbox, so sleepers are told apart by how long they sleep. */
function sleepers() {
  const seconds = `600.${Math.floor(Math.random() * 1e9)}`;
  const count = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
      } catch {
        return false;
      }
    }).length;
  const sleep = `sleep ${seconds}`;
  return { count, sleep, stubborn: `trap '' TERM; ${sleep} & (setsid ${sleep} &); env -i ${sleep} &` };
}

describe.runIf(process.platform === "linux").each(["required", "off"])("with sandbox: %s", (sandbox) => {
  const start = async (script: string, cwd = tempFolder()) =>
    startProcess(boundaryFor({ sandbox }, { write: [cwd] }), {
      command: ["sh", "-c", script],
      cwd,
      env: { WORD: "$(x)" },
    });

  test("input, both outputs and the exit code pass through, even when read late", async () => {
    const started = await start('cat; echo "$WORD" >&2; exit 3');
    started.stdin.end("hello");
    expect(await started.exited).toEqual({ code: 3, signal: null });
    expect([await text(started.stdout), await text(started.stderr)]).toEqual(["hello", "$(x)\n"]);
  });

  test("input and outputs can be opened by name", async () => {
    const started = await start("cat /dev/stdin | tee /dev/stderr > /dev/stdout");
    started.stdin.end("hello");
    expect([await text(started.stdout), await text(started.stderr)]).toEqual(["hello", "hello"]);
  });

  test("a long output arrives whole", async () => {
    const started = await start("head -c 20000000 /dev/zero");
    expect((await text(started.stdout)).length).toBe(20_000_000);
  });

  test("stop ends grandchildren that ignore SIGTERM, left the session or cleared their environment", async () => {
    const { count, stubborn } = sleepers();
    const started = await start(`${stubborn} wait`);
    await expect.poll(count, patiently).toBe(3);
    await started.stop();
    await expect.poll(count).toBe(0);
  });

  test("stop lets a program clean up first", async () => {
    const { count, sleep } = sleepers();
    const started = await start(`trap 'echo tidied; exit' TERM; ${sleep} & wait`);
    await expect.poll(count, patiently).toBe(1);
    await started.stop();
    expect(await text(started.stdout)).toBe("tidied\n");
  });

  test("what a program leaves in the background ends with it, and does not hold its output open", async () => {
    const { count, stubborn } = sleepers();
    const started = await start(`${stubborn} read go; echo done`);
    await expect.poll(count, patiently).toBe(3);
    started.stdin.end("\n");
    expect(await text(started.stdout)).toBe("done\n");
    await expect.poll(count).toBe(0);
  });

  test("no orphan works on after the server is killed", async () => {
    const { count, stubborn } = sleepers();
    const program = `
      import { startProcess } from ${JSON.stringify(join(import.meta.dirname, "start-process.ts"))};
      const [boundary, cwd, script] = process.argv.slice(1);
      await startProcess(JSON.parse(boundary), { command: ["sh", "-c", script], cwd });`;
    const cwd = tempFolder();
    const args = [JSON.stringify(boundaryFor({ sandbox }, { write: [cwd] })), cwd, `${stubborn} wait`];
    const server = spawn(process.execPath, ["--input-type=module", "-e", program, ...args], {
      stdio: "inherit",
    });
    onTestFinished(() => void server.kill("SIGKILL"));
    await expect.poll(count, patiently).toBe(3);
    server.kill("SIGKILL");
    await expect.poll(count, patiently).toBe(0);
  });

  test("a missing program or folder is named", async () => {
    const boundary = boundaryFor({ sandbox });
    const cwd = tempFolder();
    writeFiles(cwd, { "plain.txt": "" });
    await expect(startProcess(boundary, { command: ["no-such-agent"], cwd })).rejects.toThrow(
      'The program "no-such-agent" was not found on the PATH',
    );
    await expect(startProcess(boundary, { command: ["./plain.txt"], cwd })).rejects.toThrow("not executable");
    await expect(startProcess(boundary, { command: ["sh"], cwd: join(cwd, "gone") })).rejects.toThrow(
      "gone does not exist",
    );
  });
});

test.each([
  ["a\0b", "DIFF holds a NUL character"],
  ["x".repeat(200_000), "DIFF is over the system's limit of 128 KB"],
])("a variable that the system cannot pass is named (%#)", async (DIFF, message) => {
  const options = { command: ["sh"], cwd: tempFolder(), env: { DIFF } };
  await expect(startProcess(boundaryFor(), options)).rejects.toThrow(message);
});

test("without a sandbox only the demo runs, and the refusal says what to do", async () => {
  vi.resetModules();
  vi.stubEnv("PATH", tempFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const { startProcess } = await import("./start-process.ts");
  const { sandboxStatus } = await import("./sandbox.ts");
  const boundary = boundaryFor();
  const options = { command: ["/bin/sh", "-c", ": > ran"], cwd: tempFolder() };

  await expect(startProcess(boundary, options)).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("sandbox: off"),
  });
  expect(await sandboxStatus({ settings: () => settingsSchema.parse({}) })).toMatchObject({
    available: false,
    setting: "required",
  });
  await (await startProcess({ ...boundary, sandbox: "optional" }, options)).exited;
  expect(existsSync(join(options.cwd, "ran"))).toBe(true);
});
