"use client";

import { useMutation } from "@tanstack/react-query";
import { FlaskConical, History } from "lucide-react";
import { Fragment, useState } from "react";
import { trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { InlineError } from "@/app/ui/field";
import { FlowRunLink } from "@/app/ui/flow-run-link";
import { Section } from "@/app/ui/section";
import { gather } from "@/server/improve/replay/summary.ts";
import { sample } from "@/server/improve/signals.ts";
import type { Replays } from "./flow-file";
import { TrialDialog } from "./trial-dialog";

type Props = { project?: number; name: string; source: string };

const labels = {
  route: "Route",
  limit: "Limit",
  gate: "Gate",
  wait: "Wait",
  ending: "Ending",
  record_ends: "No record",
  untested: "Untested",
};

/** What the text in the editor would have done with the flow's last ended flow runs. */
export function ReplayPreview({ project, name, source }: Props) {
  const { canAct, isAdmin } = useMe();
  const [trying, setTrying] = useState(false);
  const replay = useMutation(trpc.replay.flow.mutationOptions({ meta: { inlineError: true } }));
  if (!canAct) return null;
  const isStale = replay.variables?.source !== source;
  const items = replay.data?.items ?? [];

  return (
    <Section
      title="Replay"
      about={`See what this version would have done with the last ${sample.usual} ended flow runs. Nothing runs.`}
      action={
        <Button busy={replay.isPending} onClick={() => replay.mutate({ project, name, source })}>
          <History /> Replay history
        </Button>
      }
    >
      <InlineError>{!isStale && replay.error?.message}</InlineError>
      <div role="status">
        {replay.data && (
          <div className="card divide-y">
            <div className="flex flex-wrap items-center justify-between gap-2 px-3 py-2">
              <p className="font-medium">{replay.data.summary}</p>
              {isStale && <Badge tone="warning">The text has changed since</Badge>}
              {!isStale && isAdmin && items.length > 0 && (
                <Button onClick={() => setTrying(true)}>
                  <FlaskConical /> Live trial
                </Button>
              )}
            </div>
            <Findings replays={items} />
          </div>
        )}
      </div>
      {trying && (
        <TrialDialog {...{ project, name, source }} replays={items} onClose={() => setTrying(false)} />
      )}
    </Section>
  );
}

function Findings({ replays }: { replays: Replays }) {
  const worse = new Set(replays.filter(({ verdict }) => verdict === "worse").map((each) => each.flow_run_id));
  const rows = [
    ...gather(replays, ({ differences }) => differences).map((found) => ({
      ...found,
      tone: found.ids.some((id) => worse.has(id)) ? ("danger" as const) : ("warning" as const),
    })),
    ...gather(replays, ({ caveats }) => caveats).map((found) => ({ ...found, tone: "neutral" as const })),
  ];
  if (rows.length === 0) return null;
  return (
    <ul className="flex flex-col gap-2 p-3">
      {rows.map(({ kind, message, ids, tone }) => (
        <li key={message} className="flex items-baseline gap-2">
          <span className="w-20 shrink-0">
            <Badge tone={tone}>{labels[kind]}</Badge>
          </span>
          <p className="min-w-0 wrap-anywhere">
            {message}
            <span className="text-xs text-muted">
              {ids.map((id) => (
                <Fragment key={id}>
                  {" "}
                  <FlowRunLink id={id} />
                </Fragment>
              ))}
            </span>
          </p>
        </li>
      ))}
    </ul>
  );
}
