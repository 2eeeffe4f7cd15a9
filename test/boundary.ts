import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { boundaryOf } from "../server/processes/boundary.ts";
import { startProcess } from "../server/processes/start-process.ts";
import { settingsSchema } from "../server/settings/settings.ts";
import { tempFolder } from "./git.ts";

/** The boundary of these settings, with none of the grants that other tests have. */
export function boundaryFor(settings = {}, more = {}) {
  return boundaryOf({ dataDir: tempFolder(), settings: () => settingsSchema.parse(settings) }, more);
}

/** Runs a script in a workspace of its own, unless `cwd` is given. */
export async function runInside(script: string, { cwd = tempFolder(), ...more } = {}) {
  const refused: string[] = [];
  const boundary = boundaryFor({}, { write: [cwd], onRefused: (host) => refused.push(host), ...more });
  const started = await startProcess(boundary, { command: ["bash", "-c", `exec 2>&1; ${script}`], cwd });
  started.stdin.end();
  const [output, errors, { code }] = await Promise.all([
    text(started.stdout),
    text(started.stderr),
    started.exited,
  ]);
  return { ok: code === 0, output: output + errors, refused };
}

/** Sets variables of the server's until the test ends. */
export function setVariables(variables: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** An HTTP server on a free loopback port. `requests` lists the address of each request. */
export async function canaryServer(
  reply = (_request, response) => response.end("canary"),
  address = "127.0.0.1",
) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    reply(request, response);
  });
  await once(server.listen(0, address), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { server, port, host: `${address}:${port}`, url: `http://${address}:${port}`, requests };
}
