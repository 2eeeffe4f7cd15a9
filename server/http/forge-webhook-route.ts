import { z } from "zod";
import { schemes } from "../channels/webhooks/schemes.ts";
import { Refusal } from "../errors.ts";
import { json } from "./json.ts";
import type { Route } from "./route.ts";

const numbered = z.object({ number: z.int() }).nullish();
const checked = z.object({ head_sha: z.string() }).nullish();
const event = z.object({
  repository: z.object({ html_url: z.string() }),
  pull_request: numbered,
  issue: numbered,
  sha: z.string().nullish(),
  check_run: checked,
  check_suite: checked,
});

/** A forge's webhook only triggers an earlier poll. Nothing in its body is trusted. */
export const forgeWebhookRoute: Route = {
  method: "POST",
  path: "/api/forge-events",
  docs: { tag: "projects", summary: "Deliver a forge's signed webhook." },
  access: "open",
  async handle(c, app) {
    const call = { headers: c.req.raw.headers, body: Buffer.from(await c.req.arrayBuffer()) };
    // Gitea signs as GitHub does.
    const isSigned = Object.values(app.settings().forges).some(
      ({ webhook_secret }) => webhook_secret && schemes.github.verifies(call, webhook_secret),
    );
    if (!isSigned)
      throw new Refusal(
        "unauthorized",
        "The signature is missing, or does not match any forge's webhook_secret.",
      );
    const { data } = event.safeParse(await c.req.json().catch(() => null));
    if (!data) throw new Refusal("invalid", "The body must be JSON that names a repository.");
    const number = (data.pull_request ?? data.issue)?.number;
    const commit = data.sha ?? (data.check_run ?? data.check_suite)?.head_sha;
    const about = number === undefined ? { commit } : { number };
    return json({
      pull_requests: await app.pulls.hasten({ repositoryUrl: data.repository.html_url, ...about }),
    });
  },
};
