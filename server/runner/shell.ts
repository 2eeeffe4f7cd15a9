import { trialEnvironment } from "../flow-runs/trials.ts";
import { limits } from "../limits.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { type CommandResult, runCommand } from "../processes/run-command.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { RunContext } from "./run-context.ts";

/** `stdout` is null if it was larger than a result may be. */
type ShellResult = CommandResult & { stdout: string | null };

/** Runs a command in the workspace, with its output in the run's log. Values reach it only as data. */
export async function runShell(
  context: RunContext,
  command: string,
  input: { env?: Record<string, string>; stdin?: string; needsStdout?: boolean },
): Promise<ShellResult> {
  const { core, project, live, log } = context;
  const { path, kind, files } = await context.workspace();
  const { variables, mask } = await readSecrets(core, project.id);
  const boundary = boundaryOf(core, ...(await context.sandbox.limits(project, kind)), files);
  const overflow = new AbortController();
  const stdout: string[] = [];
  let bytes = 0;
  // One more for the final newline, which is no part of the result.
  const fits = () => bytes <= limits.result + 1;
  const result = await runCommand(boundary, command, {
    cwd: path,
    mask,
    env: { ...variables, ...input.env, ...trialEnvironment(context.flowRun) },
    stdin: input.stdin,
    signal: AbortSignal.any([live.signal, overflow.signal]),
    onOutput(output) {
      log.write(output);
      if (output.type === "stdout") {
        bytes += Buffer.byteLength(output.text);
        if (fits()) stdout.push(output.text);
        else if (input.needsStdout) overflow.abort();
      }
      return log.room();
    },
  });
  return { ...result, stdout: fits() ? stdout.join("") : null };
}
