import { execa } from "execa";
import which from "which";
import type { Settings } from "../settings/settings.ts";
import { bubblewrapCommand, bubblewrapProbe } from "./bubblewrap.ts";
import type { Layout } from "./layout.ts";
import { realPath, textOf } from "./paths.ts";
import { seatbeltProbe, seatbeltProfile } from "./seatbelt.ts";

/** This machine's sandbox. `mounts`: it has namespaces, and so its own files, processes and loopback. */
export type Sandbox = { mounts: boolean; command(layout: Layout): Promise<string[]> };

/** `command` is what to type to fix it, where that is known. */
export type NoSandbox = { problem: string; command: string | null };

const sandboxName = process.platform === "darwin" ? "sandbox-exec" : "bubblewrap";

let working: Sandbox | undefined;

/** Only success is remembered, so a sandbox installed beside a running server is found at once. */
export async function findSandbox(): Promise<Sandbox | NoSandbox> {
  const found = working ?? (await (process.platform === "darwin" ? findSeatbelt() : findBubblewrap()));
  if (!("problem" in found)) working = found;
  return found;
}

async function findSeatbelt(): Promise<Sandbox | NoSandbox> {
  const program = "/usr/bin/sandbox-exec";
  const reason = await whyFails(program, seatbeltProbe);
  if (reason) return { problem: `sandbox-exec cannot start here (${reason}).`, command: null };
  const setting = ({ late }: Layout) => [
    "/usr/bin/env",
    ...Object.entries(late).map((pair) => pair.join("=")),
  ];
  return {
    mounts: false,
    command: async (layout) => [program, "-p", seatbeltProfile(layout), ...setting(layout)],
  };
}

async function findBubblewrap(): Promise<Sandbox | NoSandbox> {
  const bwrap = which.sync("bwrap", { nothrow: true });
  const perl = realPath("/usr/bin/perl") ?? which.sync("perl", { nothrow: true });
  if (!bwrap || !perl) {
    const missing = [...(bwrap ? [] : ["bubblewrap"]), ...(perl ? [] : ["perl"])];
    const why = perl ? "" : " The sandbox's network needs Perl.";
    return {
      problem: `${missing.join(" and ")} ${bwrap || perl ? "is" : "are"} not installed. The package has that name on every common Linux.${why}`,
      command: `sudo apt-get install ${missing.join(" ")}`,
    };
  }
  const reason = await whyFails(bwrap, bubblewrapProbe());
  if (!reason) return { mounts: true, command: (layout) => bubblewrapCommand({ bwrap, perl }, layout) };
  const restricted = textOf("/proc/sys/kernel/apparmor_restrict_unprivileged_userns").trim() === "1";
  return explainProbe(reason, realPath(bwrap) ?? bwrap, restricted);
}

/** Ubuntu 24.04 gives user namespaces only to programs that have an AppArmor profile, and bubblewrap has none. */
export function explainProbe(reason: string, bwrap: string, restrictedByAppArmor: boolean): NoSandbox {
  const problem = `bubblewrap cannot start here (${reason}).`;
  if (!restrictedByAppArmor) return { problem: `${problem} It needs user namespaces.`, command: null };
  const profile = `abi <abi/4.0>, profile needs-you-bwrap ${bwrap} flags=(unconfined) { userns, }`;
  const file = "/etc/apparmor.d/needs-you-bwrap";
  return {
    problem: `${problem} AppArmor denies it user namespaces until it has a profile, as on Ubuntu 24.04.`,
    command: `echo '${profile}' | sudo tee ${file} && sudo apparmor_parser -r ${file}`,
  };
}

export function describeNoSandbox({ problem, command }: NoSandbox): string {
  return `${problem} ${command ? `Run \`${command}\`` : "Fix that"}, or set \`sandbox: off\` in config.yaml to run without one.`;
}

async function whyFails(program: string, args: string[]): Promise<string | undefined> {
  const probe = await execa(program, args, { reject: false, timeout: 20_000 });
  return probe.failed ? probe.stderr || probe.shortMessage : undefined;
}

export async function sandboxStatus(server: { settings(): Settings }) {
  const setting = server.settings().sandbox;
  const found = await findSandbox();
  const { problem = null, command = null } = "problem" in found ? found : {};
  return { available: problem === null, setting, name: sandboxName, problem, install_command: command };
}
