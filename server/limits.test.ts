import { once } from "node:events";
import { readFileSync, truncateSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { spawnServer } from "../test/server.ts";
import { limits } from "./limits.ts";

const MB = 1024 * 1024;
const HEAP_MB = 128;
const FLOOD = 2 * HEAP_MB * MB;
const text = (bytes) => "x".repeat(bytes);

test("with its heap capped, a server refuses what is just past each limit and what is far past it, and goes on", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const server = await spawnServer({
    env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` },
    flows: {
      gate: {
        args: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
        steps: { gate: { ask: "Go?" } },
      },
      long: `description: Long\nsteps: { a: { ask: Go } }\n#${text(limits.flowFile)}`,
      huge: "",
      [text(65)]: { steps: { gate: { ask: "Go?" } } },
      prints: {
        args: { bytes: { type: "int" } },
        steps: {
          print: { run: "head -c $BYTES /dev/zero | tr '\\0' x", env: { BYTES: "{{ args.bytes }}" } },
          read: { set: { size: "{{ steps.print.result | size }}" } },
        },
      },
      doubles: {
        steps: {
          grow: {
            set: { text: "x{{ steps.grow.result.text }}{{ steps.grow.result.text }}" },
            max_runs: 100,
            next: "grow",
          },
        },
      },
      deep: { steps: { again: { flow: "deep", on_fail: "fail" } } },
    },
  });
  truncateSync(join(server.projectDir, ".needs-you/flows/huge.yaml"), FLOOD);
  async function expectRefusal(path, body, message) {
    const reply = await server.send(path, body);
    expect([400, 404, 413]).toContain(reply.status);
    expect(reply.body.message).toMatch(message);
  }

  await expectRefusal("/flow-runs", { flow: "long" }, /256 KB/);
  await expectRefusal("/flow-runs", { flow: "huge" }, /256 KB/);
  await expectRefusal("/flow-runs", { flow: text(65) }, /64/);
  await expectRefusal("/flow-runs", { flow: "gate", args: { a: text(limits.argument + 1) } }, /16 KB/);
  const args = Object.fromEntries(names.map((name) => [name, text(limits.argument - 10)]));
  await expectRefusal("/flow-runs", { flow: "gate", args }, /64 KB/);
  const id = await server.start("gate");
  const { wait_id } = await server.waitAt(id);
  await expectRefusal(`/flow-runs/${id}/answer`, { wait_id, answer: text(limits.answer + 1) }, /64 KB/);

  for (const path of ["/flow-runs", `/flow-runs/${id}/answer`]) {
    const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
    const sending = request(`${server.url}/api${path}`, { method: "POST", headers });
    const chunk = Buffer.alloc(MB, " ");
    Readable.from(Array(FLOOD / MB).fill(chunk)).pipe(sending);
    const [reply] = await once(sending, "response");
    expect(reply.statusCode).toBe(413);
    sending.on("error", () => {}).destroy();
  }

  const tooLarge = { cause: "failed", question: expect.stringMatching(/8 MB/) };
  await server.waitAt(await server.start("prints", { bytes: limits.result + 2 }), tooLarge);
  await server.waitAt(await server.start("prints", { bytes: FLOOD }), tooLarge);
  await server.waitAt(await server.start("doubles"), {
    cause: "failed",
    question: expect.stringMatching(/MB|limit/),
  });

  await server.until(await server.start("deep"), { status: "failed" });
  expect((await server.api("/flow-runs?flow=deep")).items).toHaveLength(limits.childDepth + 1);

  await server.api(`/flow-runs/${id}/answer`, { wait_id, answer: text(limits.answer) });
  await server.until(id, { status: "done" });
  // The cap does not bind buffers, so the system's own count is checked too.
  if (process.platform === "linux") {
    const peakKb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid()}/status`, "utf8"))[1]);
    expect(peakKb / 1024).toBeLessThan(450);
  }
}, 120_000);
