// What a hook with nothing to ask adds to a prompt or a tool call in a person's own terminal.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import { program } from "../../test/serve.ts";
import { bounded, inTurns } from "../product/figures.mjs";
import { newSite, serve } from "../product/server.mjs";

/** Stands for the agent: it has a terminal, runs each command that it is given as a hook, and prints the time. */
const agent = `
  require("node:readline").createInterface({ input: process.stdin, terminal: false }).on("line", (line) => {
    const [command, input] = JSON.parse(line);
    const start = performance.now();
    const { status } = require("node:child_process").spawnSync("sh", ["-c", command], { input });
    console.log(status === 0 ? "took " + (performance.now() - start) : "took NaN");
  });`;

export async function hook({ scratch, repeat }) {
  await using server = await serve(newSite(scratch));
  const home = mkdtempSync(join(scratch, "h"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    NEEDS_YOU_URL: server.url,
    NEEDS_YOU_TOKEN: server.token,
  };
  execFileSync(process.execPath, [program, "connect", "claude", "--yes"], { env });
  const { hooks } = JSON.parse(readFileSync(join(home, ".claude/settings.json"), "utf8"));
  const { command } = hooks.UserPromptSubmit[0].hooks[0];
  const bare = `exec ${process.execPath} -e 0`;
  const input = JSON.stringify({
    session_id: "1",
    cwd: home,
    hook_event_name: "UserPromptSubmit",
    prompt: "Hello",
  });

  const terminal = spawn(process.execPath, ["-e", agent], { env });
  async function time(subject) {
    // Events are never back to back, and the watcher has work of its own after each.
    await sleep(100);
    const { promise, resolve } = Promise.withResolvers();
    const listener = terminal.onData(
      (text) => /took (\S+)/.test(text) && resolve(Number(/took (\S+)/.exec(text)[1])),
    );
    terminal.write(`${JSON.stringify([subject, input])}\n`);
    const ms = await promise;
    listener.dispose();
    assert(ms > 0, `${subject} failed`);
    return ms;
  }
  const rows = {};
  async function measure(when) {
    const [against, figure] = await inTurns([bare, command], time, { samples: repeat * 5 });
    rows[`ms for a hook, against a bare node, ${when}`] = {
      against: bounded(against).figure,
      ...bounded(figure, 100),
    };
  }

  try {
    rows["ms for the first hook, which starts the watcher"] = bounded(await time(command), 100);
    await measure("server up");
    assert.equal((await server.api("/flow-runs")).items[0]?.title, "Hello");
    process.kill(server.pid, "SIGSTOP");
    await measure("server hung").finally(() => process.kill(server.pid, "SIGKILL"));
    await measure("server down");
    return rows;
  } finally {
    terminal.kill();
    spawnSync(process.execPath, [program, "disconnect", "claude"], { env });
  }
}
