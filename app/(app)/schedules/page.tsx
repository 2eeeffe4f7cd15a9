"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";
import { nameOf } from "@/app/cards/name-of";
import { api, trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { FlowBadge } from "@/app/triggers/flow-badge";
import { LastFiring } from "@/app/triggers/last-firing";
import { TriggerRow } from "@/app/triggers/trigger-row";
import { Button } from "@/app/ui/button";
import { PageHeader } from "@/app/ui/page-header";
import { keptFresh, SettingsList } from "@/app/ui/settings-list";
import { toast } from "@/app/ui/toast";
import { refreshSchedules, type Schedule, ScheduleDialog } from "./schedule-dialog";
import { NextTimes } from "./timing";

export default function SchedulesPage() {
  const { isAdmin } = useMe();
  const schedules = useQuery(trpc.schedules.list.queryOptions({}, keptFresh));
  const [editing, setEditing] = useState<{ saved?: Schedule } | null>(null);
  const advice = `${isAdmin ? "Add one" : "An admin can add one"} for work such as a nightly update of dependencies.`;
  return (
    <>
      <PageHeader title="Schedules" description="Start flows at set times, with nobody there.">
        {isAdmin && (
          <Button variant="primary" onClick={() => setEditing({})}>
            <Plus />
            New schedule
          </Button>
        )}
      </PageHeader>
      <SettingsList
        label="Schedules"
        query={schedules}
        empty={{ icon: <CalendarClock />, title: "No schedules yet", children: advice }}
      >
        {(saved) => <ScheduleRow key={saved.id} schedule={saved} edit={() => setEditing({ saved })} />}
      </SettingsList>
      {editing && <ScheduleDialog {...editing} onClose={() => setEditing(null)} />}
    </>
  );
}

function ScheduleRow({ schedule, edit }: { schedule: Schedule; edit(): void }) {
  const { id, name, cron, in_words, time_zone, next, last } = schedule;
  const { canAct, isAdmin } = useMe();
  const run = useMutation(
    trpc.schedules.run.mutationOptions({
      onSuccess: (flowRun) => toast(`Started ${nameOf(flowRun)}`),
      onSettled: refreshSchedules,
    }),
  );
  const warning = "It starts nothing more. The flow runs that it has started stay.";
  return (
    <TriggerRow
      item={schedule}
      badge={<FlowBadge {...schedule} />}
      changes={isAdmin ? { procedures: api.schedules, refresh: refreshSchedules, edit, warning } : undefined}
      detail={
        <>
          <p>
            {in_words} ({time_zone}) · <code className="whitespace-nowrap">{cron}</code>
          </p>
          <NextTimes next={next} zone={time_zone} />
          <LastFiring last={last} />
        </>
      }
    >
      {canAct && (
        <Button
          className="mr-1"
          aria-label={`Run now: ${name}`}
          busy={run.isPending}
          onClick={() => run.mutate({ id })}
        >
          Run now
        </Button>
      )}
    </TriggerRow>
  );
}
