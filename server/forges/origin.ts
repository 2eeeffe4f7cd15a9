import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export type Origin = {
  protocol: string;
  /** `owner/name` */
  repository: string;
  /** The names that its forge may have in the settings: the host as it is written first, and the real one last. */
  hosts: string[];
  /** The real host, as the settings would name it. */
  host: string;
};

/** Null for an address that names no repository on a host, such as a folder. */
export async function readOrigin(address: string): Promise<Origin | null> {
  const url = URL.parse(address.includes("://") ? address : `ssh://${address.replace(/:\/?/, "/")}`);
  const repository = url?.pathname.replace(/(\.git)?\/*$/, "").match(/\/([\w.-]+\/[\w.-]+)$/)?.[1];
  if (!url?.host || !repository) return null;
  const isWeb = url.protocol.startsWith("http");
  const real = isWeb
    ? url.host
    : url.protocol.includes("ssh")
      ? await sshHostName(url.hostname)
      : url.hostname;
  // A forge may serve SSH on a name of its own, such as ssh.github.com.
  const host = real.toLowerCase().replace(isWeb ? /^www\./ : /^ssh\./, "");
  const hosts = [url.host, url.hostname, real, host].map((name) => name.toLowerCase());
  return { protocol: url.protocol, repository, hosts, host };
}

/** The host behind an alias in the user's SSH config. `ssh -G` only prints the config, and does not connect. */
async function sshHostName(alias: string): Promise<string> {
  if (!/^\w[\w.-]*$/.test(alias)) return alias;
  // By itself, ssh ignores HOME.
  const config = join(homedir(), ".ssh/config");
  const args = [...(existsSync(config) ? ["-F", config] : []), "-G", alias];
  const printed = await promisify(execFile)("ssh", args, { timeout: 5000 }).catch(() => null);
  return printed?.stdout.match(/^hostname (\S+)$/m)?.[1] ?? alias;
}
