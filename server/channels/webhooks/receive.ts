import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { messageOf, Refusal } from "../../errors.ts";
import type { Json } from "../../flows/json.ts";
import type { Core } from "../../store/core.ts";
import type { IncomingWebhook } from "../../store/generated/sqlite/client.ts";
import { parseExactJson } from "../../text/exact-json.ts";
import { type Firing, firing, startTarget, targetOf } from "../trigger.ts";
import { mappingOf, schemeOf } from "./incoming.ts";
import { mapArguments, meetsCondition } from "./mapping.ts";
import { type Call, schemes } from "./schemes.ts";

const STARTS_PER_MINUTE = 60;

const starts = new LRUCache<string, { count: number }>({ max: 10_000, ttl: 60_000 });

/** Only starts count, so neither unsigned calls nor events that the condition skips can use up the limit. */
function countStart({ id, secret }: IncomingWebhook): void {
  const key = `${id} ${secret}`;
  const window = starts.get(key) ?? { count: 0 };
  if (window.count === 0) starts.set(key, window);
  if (++window.count > STARTS_PER_MINUTE) {
    throw new Refusal(
      "rate_limited",
      `A webhook starts at most ${STARTS_PER_MINUTE} flow runs a minute. Send this again later.`,
    );
  }
}

/** The payload as JSON text. The body tells its own form, since a header that says so is not signed. */
function payloadText(body: Buffer): string {
  if (!isUtf8(body)) throw new Refusal("invalid", "The body is not UTF-8.");
  const text = new TextDecoder().decode(body).trim();
  if (!/^[\w.%[\]-]+=/.test(text)) return text || "{}";
  const form = new URLSearchParams(text);
  const fields = [...Map.groupBy(form, ([name]) => name)].map(([name, pairs]) => {
    const values = pairs.map(([, value]) => value);
    return [name, values.length > 1 ? values : values[0]];
  });
  // GitHub's form puts the whole JSON in this one field.
  return (form.size === 1 && form.get("payload")) || JSON.stringify(Object.fromEntries(fields));
}

function parsePayload(text: string): Json {
  try {
    // The sender cannot be asked to quote its long ids.
    return parseExactJson(text, { numbersAsText: true });
  } catch (error) {
    if (error instanceof Refusal) throw new Refusal("invalid", `In the body, ${error.message}.`);
    throw new Refusal("invalid", `The body is neither JSON nor a form: ${messageOf(error)}`);
  }
}

async function start(core: Core, webhook: IncomingWebhook, call: Call): Promise<Firing> {
  const event = call.headers.get("x-github-event");
  if (event === "ping") return firing("skipped", null, "It was GitHub's ping. The secret is right.");
  if (webhook.paused) return firing("skipped", null, "The webhook is paused.");

  const text = payloadText(call.body);
  const received = { payload: parsePayload(text), event };
  const identity = schemes[schemeOf(webhook)].identity(call, text);
  const key =
    identity === null ? undefined : `webhook:${webhook.id}:${hash("sha256", identity, "base64url")}`;
  const earlier =
    key && (await core.db.prisma.flowRun.findUnique({ where: { startKey: key }, select: { id: true } }));
  if (earlier) return firing("skipped", earlier.id, "This event has already started a flow run.");

  const mapping = mappingOf(webhook);
  if (!meetsCondition(mapping, received)) return firing("skipped", null, "The condition did not hold.");
  const target = await targetOf(core, webhook.projectId, webhook.flow);
  const args = mapArguments(target.runnable.flow, mapping, received);
  countStart(webhook);
  const actor = { kind: "system", name: `Webhook “${webhook.name}”` } as const;
  return firing("started", (await startTarget(core, target, { args, key }, actor)).id);
}

/** Answers a call to an incoming webhook. What became of it is kept for the settings page. */
export async function receive(core: Core, id: string, call: Call): Promise<Firing> {
  const { incomingWebhook } = core.db.prisma;
  const webhook = /^\d{1,9}$/.test(id) && (await incomingWebhook.findUnique({ where: { id: Number(id) } }));
  if (!webhook || !schemes[schemeOf(webhook)].verifies(call, webhook.secret)) {
    throw new Refusal(
      "unauthorized",
      "The signature or secret is missing, wrong or too old, or there is no such webhook.",
    );
  }
  const keep = (last: Firing) =>
    incomingWebhook.updateMany({ where: { id: webhook.id }, data: { last: JSON.stringify(last) } });
  try {
    const outcome = await start(core, webhook, call);
    await keep(outcome);
    return outcome;
  } catch (error) {
    if (error instanceof Refusal) await keep(firing("failed", null, error.message));
    throw error;
  }
}
