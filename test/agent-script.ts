import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The header of agent.mjs lists the actions and settings. */
type Rule = { when?: string | string[]; times?: number; do: object[] };
export type Script = Rule[] | { rules?: Rule[]; [setting: string]: unknown };

const folders: string[] = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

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
  const folder = mkdtempSync(join(tmpdir(), "needs-you-agent-"));
  folders.push(folder);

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
