import which from "which";
import { trialEnvironment } from "../flow-runs/trials.ts";
import { limits } from "../limits.ts";
import { startProcess } from "../processes/start-process.ts";
import type { RunContext } from "./run-context.ts";

const TAIL_LENGTH = 16 * 1024;

export type ShellResult = {
  /** Null if it succeeded; otherwise how it ended, and then the end of its output. */
  error: string | null;
  /** Null if it was larger than a result may be. */
  stdout: string | null;
  tail: string;
};

let shell: string | undefined;

/** Runs a command in the workspace, with its output in the run's log. Values reach it only as data. */
export async function runShell(
  context: RunContext,
  command: string,
  input: { env?: Record<string, string>; stdin?: string; needsStdout?: boolean },
): Promise<ShellResult> {
  const { core, project, live, log } = context;
  const { path } = await context.workspace();
  live.signal.throwIfAborted();
  shell ??= which.sync("bash", { nothrow: true }) ?? "sh";
  const started = await startProcess(core, {
    command: [shell, "-c", command],
    cwd: path,
    env: { ...input.env, ...trialEnvironment(context.flowRun) },
    demo: project.demo,
  });
  const stop = () => void started.stop();
  if (live.signal.aborted) stop();
  live.signal.addEventListener("abort", stop);
  // A command need not read its input.
  started.stdin.on("error", () => {}).end(input.stdin);

  let tail = "";
  let stdout: string[] | null = [];
  let bytes = 0;
  const reading = (["stdout", "stderr"] as const).map(async (type) => {
    for await (const text of started[type].setEncoding("utf8") as AsyncIterable<string>) {
      log.write({ type, text });
      tail = (tail + text).slice(-TAIL_LENGTH);
      if (type === "stdout") {
        bytes += Buffer.byteLength(text);
        // One more for the final newline, which is no part of the result.
        if (stdout && bytes > limits.result + 1) {
          stdout = null;
          if (input.needsStdout) stop();
        }
        stdout?.push(text);
      }
      await log.room();
    }
  });
  const [{ code, signal }] = await Promise.all([started.exited, ...reading]);
  live.signal.removeEventListener("abort", stop);
  const how = signal ? `ended by ${signal}` : `exit code ${code}`;
  const error = code === 0 && !live.signal.aborted ? null : `${how}\n${tail}`.trimEnd();
  return { error, stdout: (stdout as string[] | null)?.join("") ?? null, tail };
}
