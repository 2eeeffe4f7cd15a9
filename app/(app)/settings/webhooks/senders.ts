import type { Outputs } from "@/app/client/api";

export type Incoming = Outputs["incomingWebhooks"]["list"]["items"][number];

/** For each way of proving the secret: who uses it, how to set them up, and a likely condition. */
export const senders: Record<Incoming["scheme"], { label: string; setUp: string; condition: string }> = {
  github: {
    label: "GitHub",
    setUp: "In the repository's Settings → Webhooks, enter the address as Payload URL and this as Secret.",
    condition: 'event == "issues" and payload.action == "opened"',
  },
  standard: {
    label: "Standard Webhooks",
    setUp: "The sender signs each message with this secret, in its webhook-signature header.",
    condition: 'payload.type == "issue.created"',
  },
  bearer: {
    label: "Bearer secret",
    setUp: "POST JSON or a form to the address, with the header Authorization: Bearer and this secret.",
    condition: 'payload.status == "failed"',
  },
};
