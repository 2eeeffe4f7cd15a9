import type { Allowed } from "../engine/permission.ts";
import { type Boundary, boundaryOf } from "../processes/boundary.ts";
import { isTelemetry } from "../processes/network/host-rules.ts";
import { toolSettings } from "../processes/tool-settings.ts";
import { projectLimits, projectRegistries } from "../projects/project-access.ts";
import type { Project } from "../projects/projects.ts";
import { applyRules, listRules } from "../projects/rules.ts";
import { coversHost, formatHost, type Host, isLoopback, parseHost } from "../settings/hosts.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import type { LogWriter } from "../store/run-log/log-writer.ts";

const MAX_NOTED = 20;

type RecordAllowed = (allowed: Allowed) => Promise<void>;

/** What one run's processes may reach besides their workspace, and the hosts that they were refused. */
export class RunSandbox {
  /** A process connected to a port of this machine, other than a package registry's. */
  calledLocalService = false;
  readonly #core: Core;
  readonly #flowRun: FlowRunHead;
  readonly #log: LogWriter;
  readonly #recordAllowed: RecordAllowed;
  /** Each refused host, and whether it was incidental. */
  readonly #noted = new Map<string, boolean>();
  #grants: Promise<Partial<Boundary>[]> | undefined;

  constructor(core: Core, flowRun: FlowRunHead, log: LogWriter, recordAllowed: RecordAllowed) {
    this.#recordAllowed = recordAllowed;
    this.#core = core;
    this.#flowRun = flowRun;
    this.#log = log;
  }

  /** For the set-up command, or for a process in a workspace of this kind. */
  async limits(project: Project, place: "set-up" | "worktree" | "project"): Promise<Partial<Boundary>[]> {
    this.#grants ??= this.#readGrants(project);
    const installs = place === "set-up";
    const registries = place === "project" ? {} : projectRegistries(project.path, installs);
    return [
      ...(await this.#grants),
      registries,
      { installs, onRefused: (host, incidental) => this.#note(host, incidental) },
    ];
  }

  async #readGrants(project: Project): Promise<Partial<Boundary>[]> {
    const above = await this.#core.flowRuns.above(this.#flowRun);
    const hosts = [this.#flowRun, ...above].flatMap(({ state }) => state.hosts?.allowed ?? []);
    return [...(await projectLimits(this.#core, project)), { hosts }, await this.#hostRules(project)];
  }

  /** A rule counts as used once in each run that connects to its host. */
  async #hostRules(project: Project): Promise<Partial<Boundary>> {
    const rules = (await listRules(this.#core, project)).filter(({ kind }) => kind === "host");
    const unused = new Set(rules.map(({ value }) => value));
    const use = async (value: string) => {
      const rules = await applyRules(this.#core, project.id, [{ kind: "host", value }]);
      if (rules) await this.#recordAllowed({ what: `Connect to ${value}`, rules });
    };
    const onConnect = (target: Host) => {
      this.calledLocalService ||= isLoopback(target.name) && !this.#isRegistry(project, target);
      for (const value of unused) {
        const grant = parseHost(value);
        if (grant && coversHost(grant, target) && unused.delete(value))
          use(value).catch((err) => this.#core.logger.warn({ err }, "Could not record the use of a rule"));
      }
    };
    return { hosts: [...unused], onConnect };
  }

  #isRegistry(project: Project, target: Host): boolean {
    const all = [toolSettings(boundaryOf(this.#core)), projectRegistries(project.path, false)];
    return all.some(({ hosts }) => hosts?.includes(formatHost(target)));
  }

  #note(host: string, incidental = false): void {
    // Telemetry must not use up the room for a host that the step needs.
    if (this.#noted.has(host) || this.#noted.size >= MAX_NOTED * (isTelemetry(host) ? 1 : 2)) return;
    this.#noted.set(host, incidental);
    this.#log.write({ type: "note", text: `The sandbox refused a connection to ${host}.\n` });
  }

  /** What was refused during a set-up that passed was not needed. */
  forgetRefusals(): void {
    this.#noted.clear();
  }

  /** The refused hosts that a text names. */
  namedIn(text: string): string[] {
    return this.#undecided().filter((host) => text.toLowerCase().includes(host));
  }

  /** The refused hosts that may have caused a failure: those that it names, or else all but incidental ones. */
  behind(error: string): string[] {
    const suspects = this.#undecided().filter((host) => !isTelemetry(host));
    const named = this.namedIn(error).filter((host) => suspects.includes(host));
    return named.length > 0 ? named : suspects.filter((host) => !this.#noted.get(host));
  }

  #undecided(): string[] {
    const { allowed = [], denied = [] } = this.#flowRun.state.hosts ?? {};
    return [...this.#noted.keys()].filter((host) => !allowed.includes(host) && !denied.includes(host));
  }
}
