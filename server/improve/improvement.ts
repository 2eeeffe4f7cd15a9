import { hash } from "node:crypto";
import { Refusal } from "../errors.ts";
import type { Core } from "../store/core.ts";
import type { Evidence } from "./evidence.ts";
import type { Proposal } from "./proposal.ts";

/** The edited flow file, and the snapshot that it was read from. */
export type Edit = { source: string; commit: string };

type Documents = { evidence: Evidence; proposal: Proposal; edit: Edit };

/** The SHA-256 of each document. They are steps' results, so history holds them, apart from the documents. */
export type Seals = { [Name in keyof Documents]?: string | null };

export const sealOf = (text: string) => hash("sha256", text);

/** One pass of `self-improve`, whose documents are kept in the database, where no agent reaches. */
export class Improvement {
  readonly core: Core;
  readonly flowRunId: number;
  /** Aborted when the step is stopped or times out. */
  readonly signal: AbortSignal;
  readonly #seals: Seals;

  constructor(core: Core, flowRunId: number, seals: Seals, signal: AbortSignal) {
    this.core = core;
    this.flowRunId = flowRunId;
    this.signal = signal;
    this.#seals = seals;
  }

  /** Refuses a document that is not, to the byte, the one that was sealed. */
  async unseal<Name extends keyof Documents>(name: Name): Promise<Documents[Name]> {
    const row = await this.core.db.prisma.improvement.findUnique({ where: { flowRunId: this.flowRunId } });
    this.signal.throwIfAborted();
    const text = row?.[name];
    if (!text)
      throw new Refusal(
        "invalid",
        `this flow run has sealed no ${name}. Start the flow from its first step.`,
      );
    if (sealOf(text) !== this.#seals[name])
      throw new Refusal("conflict", `the ${name} has changed since it was sealed, so nothing is published`);
    return JSON.parse(text);
  }

  /** A new proposal voids the edit that was made for the last one. */
  async seal<Name extends "proposal" | "edit">(name: Name, document: Documents[Name]): Promise<string> {
    this.signal.throwIfAborted();
    const text = JSON.stringify(document);
    await this.core.db.prisma.improvement.update({
      where: { flowRunId: this.flowRunId },
      data: { edit: null, [name]: text },
    });
    return sealOf(text);
  }
}

/** Records a pass, unless another one of the same flow has not ended. The unique lock settles a race. */
export async function claimFlow(
  core: Core,
  flowRunId: number,
  projectId: number,
  flow: string,
): Promise<void> {
  const { improvement, flowRun } = core.db.prisma;
  const lock = `${projectId}:${flow}`;
  for (;;) {
    const holder = (await improvement.findUnique({ where: { lock }, select: { flowRunId: true } }))
      ?.flowRunId;
    if (holder === flowRunId) return;
    if (holder !== undefined) {
      if ((await flowRun.count({ where: { id: holder, lane: "ended" } })) === 0)
        throw new Refusal(
          "conflict",
          `flow run ${holder} is already improving ${flow}. Finish or stop it first.`,
        );
      await improvement.update({ where: { flowRunId: holder }, data: { lock: null } });
    }
    const row = { projectId, flow, lock, evidence: "" };
    await improvement
      .upsert({ where: { flowRunId }, create: { flowRunId, ...row }, update: row })
      .catch((error) => {
        const lostTheRace = error?.code === "P2002";
        if (!lostTheRace) throw error;
      });
  }
}
