// What Needs You adds to the time that a real agent takes to send its first prompt.
import { join } from "node:path";
import { agentsInstalled, notInstalled, runOffline } from "../../test/real-agents-offline.ts";
import { growth } from "../product/figures.mjs";

export async function agents({ scratch, repeat }) {
  if (!agentsInstalled) throw new Error(notInstalled);
  const program = join(import.meta.dirname, "../product/first-prompt.mjs");
  const output = await runOffline([process.execPath, program, scratch, String(Math.ceil(repeat * 0.6))]);
  return Object.fromEntries(
    Object.entries(JSON.parse(output.split("\n").at(-1))).map(([name, times]) => [
      `ms until ${name} sends its prompt, bare and in a step`,
      growth(times, 1.25),
    ]),
  );
}
