"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, Send } from "lucide-react";
import { type Outputs, queryClient, trpc } from "@/app/client/api";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { FlowRunLink } from "@/app/ui/flow-run-link";
import { PageHeader } from "@/app/ui/page-header";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row, Rows } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { keptFresh, SettingsList } from "@/app/ui/settings-list";
import { toast } from "@/app/ui/toast";
import { counted } from "@/server/text/counted.ts";

const SHOWN = 100;

const statuses = {
  sent: <Badge tone="success">Sent</Badge>,
  pending: <Badge tone="warning">Retrying</Badge>,
  failed: <Badge tone="danger">Gave up</Badge>,
};

/** What a message told of, by its type. */
const subjects: Record<string, string> = {
  wait: "New card",
  reminder: "Reminder",
  proposal: "Proposal",
  reworded: "Card updated",
  settled: "Card settled",
  ended: "Flow run ended",
  summary: "Summary of cards",
  reply: "Reply",
  test: "Test",
};

const empty = {
  icon: <Send />,
  title: "Nothing has been sent lately",
  children: "Messages show here once notifications, chat or an outgoing webhook are set up.",
};

export default function DeliveriesPage() {
  const failing = useQuery(trpc.deliveries.failing.queryOptions({}, keptFresh)).data?.items ?? [];
  const deliveries = useQuery(trpc.deliveries.list.queryOptions({ limit: SHOWN }, keptFresh));
  return (
    <>
      <PageHeader
        title="Deliveries"
        description="What was sent to devices, chat and webhooks. A temporary failure is retried for about a day."
      />
      {failing.length > 0 && (
        <Section title="Failing" className="mb-8">
          <Rows label="Failing destinations">
            {failing.map((each) => (
              <Failing key={`${each.channel} ${each.destination}`} {...each} />
            ))}
          </Rows>
        </Section>
      )}
      <Section title="Recent messages">
        <SettingsList label="Deliveries" query={deliveries} empty={empty}>
          {(delivery) => <Delivery key={delivery.id} {...delivery} />}
        </SettingsList>
      </Section>
      {deliveries.data?.next_cursor && (
        <p className="mt-3 text-xs text-muted">These are the newest {SHOWN}.</p>
      )}
    </>
  );
}

function Failing({
  channel,
  destination,
  label,
  count,
  error,
}: Outputs["deliveries"]["failing"]["items"][number]) {
  const onSettled = () => queryClient.invalidateQueries(trpc.deliveries.pathFilter());
  const retry = useMutation(
    trpc.deliveries.retry.mutationOptions({ onSettled, onSuccess: () => toast(`Trying ${label} again.`) }),
  );
  const discard = useMutation(trpc.deliveries.discard.mutationOptions({ onSettled }));
  const messages = counted(count, "message");
  const question = {
    title: `Discard ${messages}?`,
    description: `${label} will never get ${count === 1 ? "it" : "them"}.`,
    action: "Discard",
    danger: true,
  };
  return (
    <Row
      icon={<CircleAlert className="mt-0.5 size-4 shrink-0 self-start text-danger" />}
      title={label}
      detail={`${messages} did not get through. ${error}`}
    >
      <Button
        variant="ghost"
        aria-label={`Discard: ${label}`}
        busy={discard.isPending}
        onClick={async () => (await confirm(question)) && discard.mutate({ channel, destination })}
      >
        Discard
      </Button>
      <Button
        aria-label={`Retry now: ${label}`}
        busy={retry.isPending}
        onClick={() => retry.mutate({ channel, destination })}
      >
        Retry now
      </Button>
    </Row>
  );
}

function Delivery(delivery: Outputs["deliveries"]["list"]["items"][number]) {
  const { label, channel, type, flow_run_id, status, attempts, error, at, next_at } = delivery;
  return (
    <Row
      title={
        <>
          {label} <span className="text-xs font-normal text-muted">{channel}</span>
        </>
      }
      detail={
        <>
          <p>
            {subjects[type] ?? type} {flow_run_id !== null && <FlowRunLink id={flow_run_id} />} ·{" "}
            <RelativeTime at={at} />
            {attempts > 1 && ` · ${attempts} tries`}
          </p>
          {error && (
            <p>
              {error}{" "}
              {next_at && (
                <>
                  Next try <RelativeTime at={next_at} />.
                </>
              )}
            </p>
          )}
        </>
      }
    >
      {statuses[status]}
    </Row>
  );
}
