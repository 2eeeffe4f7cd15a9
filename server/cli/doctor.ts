import { styleText } from "node:util";
import type { Command } from "commander";
import type { AgentStatus } from "../agents/agent-status.ts";
import { startedStatus } from "../agents/started-status.ts";
import { checkDatabase } from "../upkeep/check-database.ts";
import { diagnose } from "../upkeep/diagnose.ts";
import { dataOption, storePlace } from "./data-option.ts";
import { printJson } from "./output.ts";

const marks = { good: styleText("green", "✓"), bad: styleText("red", "✗"), absent: styleText("dim", "–") };

export function define(command: Command): void {
  command
    .addOption(dataOption())
    .option("--json", "print JSON")
    .action(async ({ data, json }: { data: string; json?: boolean }) => {
      const report = await diagnose(data, await checkDatabase(storePlace(data)), startedStatus);
      if (!report.ok) process.exitCode = 1;
      if (json) return printJson(report);

      console.log(styleText("bold", "Agents"));
      for (const agent of report.agents) {
        printLine(
          agent.found ? (agent.fix ? "bad" : "good") : "absent",
          agent.name,
          stateOf(agent),
          agent.fix,
        );
      }
      console.log(styleText("bold", "\nThis machine"));
      for (const { name, found, problem } of [...report.roles, ...report.checks])
        printLine(problem ? "bad" : found === "none" ? "absent" : "good", name, found, problem);
      if (report.settings) printLine("good", "Concurrency", `${report.settings.concurrency} at once`, null);
      console.log(
        report.ok ? "\nReady to run flows." : `\nFix what is marked ${marks.bad} under “This machine”.`,
      );
    });
}

function stateOf({ kind, found, signed_in, version }: AgentStatus): string {
  if (kind === "model") return "a plain model, for the Orchestrator and the Proposer";
  if (!found) return "not found";
  const state = version ? `found, version ${version}` : "found";
  return signed_in === null ? state : `${state}, ${signed_in ? "signed in" : "not signed in"}`;
}

function printLine(mark: keyof typeof marks, name: string, found: string, advice: string | null): void {
  console.log(`  ${marks[mark]} ${name.padEnd(14)} ${found}`);
  if (advice) console.log(advice.replace(/^/gm, "      "));
}
