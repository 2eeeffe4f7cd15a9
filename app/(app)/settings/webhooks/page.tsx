"use client";

import { PageHeader } from "@/app/ui/page-header";
import { IncomingSection } from "./incoming-section";
import { OutgoingSection } from "./outgoing-section";

export default function WebhooksPage() {
  return (
    <>
      <PageHeader
        title="Webhooks"
        description="Let other services start flows, and tell them what happens."
      />
      <IncomingSection />
      <OutgoingSection />
    </>
  );
}
