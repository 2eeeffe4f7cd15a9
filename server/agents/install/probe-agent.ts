import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { messageOf } from "../../errors.ts";
import { type Boundary, widen } from "../../processes/boundary.ts";
import { startProcess } from "../../processes/start-process.ts";
import { parseJsonAs } from "../../text/parse-json-as.ts";
import { programFiles } from "../access/program-files.ts";
import { type AuthMethod, authMethods } from "./sign-in-methods.ts";

const TIMEOUT_S = 30;

/** Agents list their terminal sign-in only to a client that declares it, in ACP's way or in the older `_meta`. */
export const signInGreeting = {
  protocolVersion: 1,
  clientCapabilities: { auth: { terminal: true }, _meta: { "terminal-auth": true } },
};

const greeting = z.object({
  id: z.literal(0),
  result: z.object({
    protocolVersion: z.number(),
    agentInfo: z.object({ name: z.string(), version: z.string() }).optional().catch(undefined),
    authMethods,
  }),
});

export type Probe = {
  info?: { name: string; version: string };
  methods?: AuthMethod[];
  problem: string | null;
};

/** Starts an agent in an empty folder, greets it over ACP and ends it. In a sandbox it has no network. */
export async function probeAgent(base: Boundary, command: string[]): Promise<Probe> {
  const cwd = await realpath(await mkdtemp(join(tmpdir(), "needs-you-probe-")));
  const files = { write: [cwd], read: programFiles(command, cwd, base.home) };
  try {
    return await greet({ ...widen(base, files), hosts: [], gitOnly: true }, command, cwd);
  } catch (error) {
    return { problem: messageOf(error) };
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

async function greet(boundary: Boundary, command: string[], cwd: string): Promise<Probe> {
  const silence = AbortSignal.timeout(TIMEOUT_S * 1000);
  const child = await startProcess(boundary, { command, cwd, signal: silence });
  const request = { jsonrpc: "2.0", id: 0, method: "initialize", params: signInGreeting };
  child.stdin.write(`${JSON.stringify(request)}\n`);
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => {
      output = (output + chunk).slice(-500);
    });

  let reply: z.infer<typeof greeting>["result"] | undefined;
  for await (const line of createInterface({ input: child.stdout })) {
    reply = parseJsonAs(greeting, line)?.result;
    if (reply) break;
  }
  await child.stop();

  if (reply?.protocolVersion === 1)
    return { info: reply.agentInfo, methods: reply.authMethods, problem: null };
  if (reply)
    return { problem: `It speaks version ${reply.protocolVersion} of ACP, and Needs You speaks version 1.` };
  const printed = stripVTControlCharacters(output).trim();
  const what = silence.aborted ? `gave no answer for ${TIMEOUT_S} s` : "ended without an answer";
  return { problem: `It was started, and ${what}.${printed && ` It last printed: ${printed}`}` };
}
