import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { z } from "zod";

const PATIENCE_S = 30;

const greeting = z.object({
  id: z.literal(0),
  result: z.object({
    protocolVersion: z.number(),
    agentInfo: z.object({ name: z.string(), version: z.string() }).optional().catch(undefined),
  }),
});

export type Probe = { info?: { name: string; version: string }; problem: string | null };

/** Starts an agent in an empty folder, greets it over ACP and ends it. It opens no session and calls no model. */
export async function probeAgent(
  [program = "", ...args]: string[],
  env: Record<string, string>,
): Promise<Probe> {
  const cwd = await mkdtemp(join(tmpdir(), "needs-you-probe-"));
  const child = execa(program, args, { cwd, env, detached: true, reject: false });
  const end = () => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  };
  const silence = AbortSignal.timeout(PATIENCE_S * 1000);
  silence.addEventListener("abort", end);
  const request = { jsonrpc: "2.0", id: 0, method: "initialize", params: { protocolVersion: 1 } };
  child.stdin.write(`${JSON.stringify(request)}\n`);

  let reply: z.infer<typeof greeting>["result"] | undefined;
  for await (const line of child) {
    reply ??= readGreeting(line);
    if (reply) end();
  }
  silence.removeEventListener("abort", end);
  const { stdout, stderr, originalMessage } = await child;
  await rm(cwd, { recursive: true, force: true });

  if (reply?.protocolVersion === 1) return { info: reply.agentInfo, problem: null };
  if (reply)
    return { problem: `It speaks version ${reply.protocolVersion} of ACP, and Needs You speaks version 1.` };
  const printed = stripVTControlCharacters(stderr || stdout || originalMessage || "").trim();
  const what = silence.aborted ? `gave no answer for ${PATIENCE_S} s` : "ended without an answer";
  return { problem: `It was started, and ${what}.${printed && ` It last printed: ${printed.slice(-500)}`}` };
}

function readGreeting(line: string) {
  try {
    return greeting.parse(JSON.parse(line)).result;
  } catch {
    return undefined;
  }
}
