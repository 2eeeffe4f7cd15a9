import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The header of agent.mjs lists the actions and settings. */
type Rule = { when?: string | string[]; times?: number; do: object[] };
export type Script = Rule[] | { rules?: Rule[]; [setting: string]: unknown };

let root: string | undefined;

/** Vitest ends its workers with a signal, so a small process removes the folder once its input has closed. */
function makeRoot(): string {
  const folder = mkdtempSync(join(tmpdir(), "needs-you-agent-"));
  const sweeper = spawn("/bin/sh", ["-c", 'read -r _; command -p rm -rf "$0"', folder], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  sweeper.unref();
  (sweeper.stdin as Socket).unref();
  return folder;
}

/**
 * A scripted agent, for vitest and Playwright alike. Put `{ command: agent.command }` under `agents` in the settings.
 *
 *     const agent = scriptedAgent([
 *       { when: "## Answer", do: [{ report: { result: "done" } }] },
 *       { do: [{ report: { question: "Which one?" } }] },
 *     ]);
 */
export function scriptedAgent(script: Script) {
  // Outside the data folder, which the sandbox hides, and outside the workspace, which may be read-only.
  root ??= makeRoot();
  const folder = mkdtempSync(`${root}/`);

  function rewrite(next: Script) {
    writeFileSync(join(folder, "next.json"), JSON.stringify(Array.isArray(next) ? { rules: next } : next));
    renameSync(join(folder, "next.json"), join(folder, "script.json"));
  }
  rewrite(script);

  /** Types: start, session, option, prompt, steer, permission, form, submit, run, cost, hang and cancel. */
  function seen(...types: string[]) {
    const file = join(folder, "seen.jsonl");
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    return lines
      .map((line) => JSON.parse(line))
      .filter(({ type }) => types.length === 0 || types.includes(type));
  }

  return {
    command: [process.execPath, join(import.meta.dirname, "agent.mjs"), folder],
    /** Also a place for the files of `waitFor`. */
    folder,
    rewrite,
    seen,
    prompts: (): string[] => seen("prompt").map(({ text }) => text),
  };
}

/** The `access` of most tests: the scripted agent and marker files are in temporary folders, outside the workspace. */
export function testAccess(hosts: string[] = []) {
  return { write: [tmpdir()], hosts };
}
