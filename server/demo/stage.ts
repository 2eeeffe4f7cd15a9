import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { SessionUpdate, ToolCall } from "@agentclientprotocol/sdk";

/** Slow enough to watch the transcript grow, and fast enough to meet three cards in a minute. */
const PAUSE_MS = { word: 12, tool: 200 };

export type TestOutcome = { failing: number; summary: string };

/** What the demo's script can do in one turn. Every tool call that it shows really happens. */
export class Stage {
  readonly #cwd: string;
  readonly #send: (update: SessionUpdate) => Promise<void>;
  readonly #signal: AbortSignal;

  constructor(cwd: string, send: (update: SessionUpdate) => Promise<void>, signal: AbortSignal) {
    this.#cwd = cwd;
    this.#send = send;
    this.#signal = signal;
  }

  async say(message: string): Promise<void> {
    for (const text of `${message}\n\n`.split(/(?<= )/)) {
      await this.#send({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
      await setTimeout(PAUSE_MS.word, undefined, { signal: this.#signal });
    }
  }

  async report(report: object): Promise<void> {
    const text = `\`\`\`json\n${JSON.stringify(report, null, 2)}\n\`\`\`\n`;
    await this.#send({
      sessionUpdate: "usage_update",
      used: 0,
      size: 0,
      cost: { amount: 0, currency: "USD" },
    });
    await this.#send({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  }

  /** The first `done` items are completed, and the next one is under way. */
  plan(items: string[], done: number): Promise<void> {
    const statusOf = (index: number) =>
      index < done ? "completed" : index === done ? "in_progress" : "pending";
    const entries = items.map(
      (content, index) => ({ content, priority: "medium", status: statusOf(index) }) as const,
    );
    return this.#send({ sessionUpdate: "plan", entries });
  }

  /** Looks at a file without showing it in the transcript. */
  peek(name: string): string {
    return readFileSync(join(this.#cwd, name), "utf8");
  }

  read(name: string): Promise<string> {
    const locations = [{ path: join(this.#cwd, name) }];
    return this.#tool({ title: `Read ${name}`, kind: "read", locations }, () => this.peek(name));
  }

  async edit(name: string, title: string, before: string, after: string): Promise<void> {
    const path = join(this.#cwd, name);
    await this.#tool({ title: `Edit ${name}: ${title}`, kind: "edit", locations: [{ path }] }, () => {
      writeFileSync(
        path,
        this.peek(name).replace(before, () => after),
      );
      return `${before.replace(/^/gm, "- ")}\n${after.replace(/^/gm, "+ ")}`;
    });
  }

  async write(name: string, content: string): Promise<void> {
    const path = join(this.#cwd, name);
    await this.#tool({ title: `Write ${name}`, kind: "edit", locations: [{ path }] }, () => {
      writeFileSync(path, content);
      return content;
    });
  }

  async runTests(): Promise<TestOutcome> {
    const output = await this.#tool({ title: "node test.js", kind: "execute" }, () => {
      const { stdout, stderr } = spawnSync(process.execPath, ["test.js"], {
        cwd: this.#cwd,
        encoding: "utf8",
      });
      if (!stdout) throw new Error(`The demo's tests did not run: ${stderr}`);
      return stdout;
    });
    return { failing: output.split("✗").length - 1, summary: output.trim().split("\n").at(-1) ?? "" };
  }

  async #tool(call: Omit<ToolCall, "toolCallId">, work: () => string): Promise<string> {
    const toolCallId = randomUUID();
    await this.#send({ sessionUpdate: "tool_call", toolCallId, status: "in_progress", ...call });
    await setTimeout(PAUSE_MS.tool, undefined, { signal: this.#signal });
    const text = work();
    const content = [{ type: "content", content: { type: "text", text } } as const];
    await this.#send({ sessionUpdate: "tool_call_update", toolCallId, status: "completed", content });
    return text;
  }
}
