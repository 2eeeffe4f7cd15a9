import { type IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { accessChanges } from "../auth/access-changes.ts";
import { configuredUrl } from "../auth/address.ts";
import { Refusal } from "../errors.ts";
import { visitWorkspace } from "../flow-runs/visit-workspace.ts";
import { storedWorkspaceOf } from "../flow-runs/workspaces.ts";
import { limits } from "../limits.ts";
import { widen } from "../processes/boundary.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { Core } from "../store/core.ts";
import { passCookie, passesIn } from "./cookies.ts";
import { DevServer } from "./dev-server.ts";
import { sendNotice } from "./notice.ts";
import { type Answer, Preview } from "./preview.ts";
import { configuredOrigin } from "./preview-address.ts";
import { PreviewPasses, type Visitor } from "./preview-passes.ts";

const ENTRANCE = "/.needs-you/enter/";
const AGAIN = "Press Preview on the flow run's card to open it.";

/** The previews that this server runs, and the way in to them. */
export class Previews {
  /** Where the board listens. */
  address = { host: "127.0.0.1", port: 0 };
  readonly #core: Core;
  readonly #passes: PreviewPasses<Preview>;
  /** By workspace folder, the least recently opened first. */
  readonly #running = new Map<string, Preview>();

  constructor(core: Core) {
    this.#core = core;
    this.#passes = new PreviewPasses(core);
    accessChanges.on("changed", this.#checkVisits);
  }

  /** Starts a flow run's preview unless it runs, and returns a link to it that works once. `host` is the board's. */
  async open(id: number, visitor: Visitor, host: string): Promise<string> {
    const core = this.#core;
    const { project, workspace, boundary, reinstall } = await visitWorkspace(
      core,
      await core.flowRuns.head(id),
    );
    if (!project.preview)
      throw new Refusal(
        "action_not_available",
        `${project.name} has no preview command. An admin can set one in Settings → Projects.`,
      );
    const configured = configuredOrigin(core, workspace.flowRunId);
    const board = new URL(`http://${host}`);
    const publicUrl = configuredUrl(core);
    const isProxied =
      publicUrl?.host === host &&
      (publicUrl.protocol === "https:" || Number(board.port || 80) !== this.address.port);
    if (isProxied && !configured)
      throw new Refusal(
        "action_not_available",
        "Behind a proxy, previews need an address of their own. Set preview_url in config.yaml, and have the proxy pass it on.",
      );

    const { variables: env, mask } = await readSecrets(core, project.id);
    const { path: cwd } = workspace;
    // It may still run when a person opens the workspace, and their git obeys what is in there.
    const readOnly = workspace.root ? [join(workspace.root, ".git")] : [];
    const launch = {
      boundary: widen(boundary(), { readOnly }),
      reinstall,
      command: project.preview,
      cwd,
      env,
      mask,
    };
    const idleMs = core.settings().preview_idle_minutes * 60_000;
    const preview = this.#running.get(cwd) ?? new Preview(launch, idleMs, () => void this.#stop(cwd));
    if (preview.server.ending !== undefined) preview.server = new DevServer(launch);
    preview.idle.refresh();
    this.#running.delete(cwd);
    this.#running.set(cwd, preview);
    for (const oldest of [...this.#running.keys()].slice(0, -limits.previews)) await this.#stop(oldest);

    const origin =
      configured ?? new URL(`http://${board.hostname}:${await preview.port(this.address.host, this.answer)}`);
    return origin.origin + ENTRANCE + this.#passes.newTicket({ preview, origin, visitor });
  }

  async stop(id: number): Promise<void> {
    const core = this.#core;
    const workspace = await storedWorkspaceOf(core, await core.flowRuns.head(id));
    if (workspace) await this.#stop(workspace.path);
  }

  async close(): Promise<void> {
    accessChanges.off("changed", this.#checkVisits);
    await Promise.all([...this.#running.keys()].map((folder) => this.#stop(folder)));
  }

  async #stop(folder: string): Promise<void> {
    const preview = this.#running.get(folder);
    this.#running.delete(folder);
    await preview?.close();
  }

  readonly answer: Answer = (request, reply, head) => {
    reply.on("error", () => {});
    this.#answer(request, reply, head).catch((err) => {
      this.#core.logger.warn({ err }, "Could not answer a request for a preview");
      reply.destroy();
    });
  };

  async #answer(request: IncomingMessage, reply: ServerResponse | Duplex, head?: Buffer): Promise<void> {
    const { url = "", headers } = request;
    const tell = (notice: Parameters<typeof sendNotice>[1]) =>
      reply instanceof ServerResponse ? sendNotice(reply, notice) : void reply.destroy();
    if (url.startsWith(ENTRANCE) && reply instanceof ServerResponse) {
      const entered = this.#passes.redeem(url.slice(ENTRANCE.length), headers.host);
      if (entered) reply.setHeader("Set-Cookie", passCookie(entered.origin, entered.secret));
      return void reply.writeHead(302, { Location: "/", "Cache-Control": "no-store" }).end();
    }

    const pass = await this.#passes.check(passesIn(headers.cookie), headers.host);
    if (!pass || !url.startsWith("/") || (headers.origin && headers.origin !== pass.origin.origin))
      return tell({ status: 401, title: "This preview is for signed-in members", text: AGAIN });
    const { preview, visitor } = pass;
    const { port, ending, output } = preview.server;
    if (preview.closed) return tell({ status: 410, title: "This preview has stopped", text: AGAIN });
    if (ending)
      return tell({ status: 502, title: "The preview is not running", text: `${ending} ${AGAIN}`, output });
    // The notice reloads by itself, so it must not keep a command alive that never serves.
    if (port === undefined) {
      const text = "It opens once the command serves on $PORT, or prints its address.";
      return tell({ status: 503, title: "Starting the preview…", text, output, reloads: true });
    }
    preview.idle.refresh();
    preview.visits.set(reply, visitor);
    reply.on("close", () => preview.visits.delete(reply));
    (await import("./forward.ts")).forward(preview.server, request, reply, head);
  }

  /** A WebSocket is checked only as it opens. */
  readonly #checkVisits = async (memberId: string) => {
    for (const { visits } of this.#running.values())
      for (const [visit, visitor] of visits)
        if (visitor.memberId === memberId && !(await this.#passes.mayVisit(visitor).catch(() => false)))
          visit.destroy();
  };
}
