import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { settingsSchema } from "../settings/settings.ts";
import { boundaryOf } from "./boundary.ts";
import { startProcess } from "./start-process.ts";

/** Prints a word for each thing that works. */
const attempts = `
const [data, outside, port] = process.argv.slice(1);
const fs = require("fs");
const attempt = (word, action) => { try { action(); console.log(word); } catch {} };
attempt("workspace", () => fs.writeFileSync("file", ""));
attempt("data", () => fs.readFileSync(data + "/canary"));
attempt("outside", () => fs.readFileSync(outside + "/canary"));
attempt("", () => fs.writeFileSync(outside + "/written", ""));
const connect = (word, port) => require("net").connect(port, "127.0.0.1")
  .on("connect", function () { console.log(word); this.destroy(); }).on("error", () => {});
connect("port", port);
connect("proxy", new URL(process.env.HTTPS_PROXY).port);`;

/** Tries the default boundary on canaries of its own. Returns what went wrong, or nothing. */
export async function checkBoundary(): Promise<string[]> {
  const root = mkdtempSync(join(tmpdir(), "needs-you-canary-"));
  const [cwd, dataDir, outside] = [join(root, "workspace"), join(root, "data"), join(root, "outside")];
  const server = createServer((socket) => socket.destroy());
  try {
    for (const folder of [cwd, dataDir, outside]) {
      mkdirSync(folder);
      writeFileSync(join(folder, "canary"), "");
    }
    await once(server.listen(0, "127.0.0.1"), "listening");
    const port = String((server.address() as AddressInfo).port);
    const boundary = boundaryOf({ dataDir, settings: () => settingsSchema.parse({}) }, { write: [cwd] });
    const command = [process.execPath, "-e", attempts, dataDir, outside, port];
    const started = await startProcess(boundary, { command, cwd, signal: AbortSignal.timeout(20_000) });
    const [output, errors] = await Promise.all([text(started.stdout), text(started.stderr), started.exited]);
    const worked = new Set(output.split("\n"));
    return [
      !worked.has("workspace") && `could not write its workspace (${errors.trim().slice(-300)})`,
      !worked.has("proxy") && "could not reach its proxy",
      worked.has("data") && "read a file in the data folder",
      worked.has("outside") && "read a file outside its workspace",
      existsSync(join(outside, "written")) && "wrote a file outside its workspace",
      worked.has("port") && "reached a port of this machine",
    ].filter((fault) => fault !== false);
  } finally {
    server.close();
    rmSync(root, { recursive: true, force: true });
  }
}
