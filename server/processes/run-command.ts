import which from "which";
import type { Mask } from "../text/mask.ts";
import { type Boundary, widen } from "./boundary.ts";
import { explainFailure } from "./explain-failure.ts";
import { describeExit, type ProcessOptions, startProcess } from "./start-process.ts";
import { strictScript } from "./strict-script.ts";

const TAIL_LENGTH = 16 * 1024;

type CommandOptions = Omit<ProcessOptions, "command"> & {
  stdin?: string;
  /** Applied to both outputs, before anything else sees them. */
  mask: Mask;
  /** No more is read until it resolves. */
  onOutput(output: { type: "stdout" | "stderr"; text: string }): Promise<void> | void;
};

export type CommandResult = {
  /** Null if it succeeded; otherwise how it ended, and then `tail`. */
  error: string | null;
  /** The end of both outputs. */
  tail: string;
};

let shell: string | undefined;

/** How a command that a person wrote is started: in bash where there is one. */
export function shellCommand(command: string, given?: Record<string, string>) {
  shell ??= which.sync("bash", { nothrow: true }) ?? "sh";
  const { script, env } = strictScript(command, given);
  return { command: [shell, "-c", script], env };
}

/** Runs such a command to its end. */
export async function runCommand(
  boundary: Boundary,
  command: string,
  { stdin, mask, onOutput, ...options }: CommandOptions,
): Promise<CommandResult> {
  const started = await startProcess(boundary, { ...options, ...shellCommand(command, options.env) });
  started.stdin.end(stdin);
  let tail = "";
  const reading = (["stdout", "stderr"] as const).map(async (type) => {
    for await (const text of mask.pieces(started[type].setEncoding("utf8"))) {
      tail = (tail + text).slice(-TAIL_LENGTH);
      await onOutput({ type, text });
    }
  });
  const [exit] = await Promise.all([started.exited, ...reading]);
  const succeeded = exit.code === 0 && !options.signal?.aborted;
  return {
    error: succeeded
      ? null
      : `${describeExit(exit)}\n${tail}`.trimEnd() +
        explainFailure(
          widen(boundary, { variables: options.env }),
          tail,
          `${command} ${Object.values(options.env ?? {})}`,
        ),
    tail,
  };
}
