"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { HardDrive } from "lucide-react";
import { alone, type Outputs, trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { PageHeader } from "@/app/ui/page-header";
import { Row } from "@/app/ui/rows";
import { SettingsList } from "@/app/ui/settings-list";
import { describeClean } from "@/server/text/describe-clean.ts";
import { formatBytes } from "@/server/text/format-bytes.ts";

type Use = Outputs["disk"]["use"]["items"][number];

const parts = [
  ["open_worktrees", "Open flow runs"],
  ["ended_worktrees", "Ended flow runs"],
  ["spare_worktrees", "Spare worktrees"],
  ["snapshots", "Snapshots"],
  ["caches", "Package caches"],
] as const;

export default function DiskPage() {
  // Counting reads every folder, so it is done only when asked for.
  const disk = useQuery(trpc.disk.use.queryOptions({}, { trpc: alone, refetchOnWindowFocus: false }));
  const clean = useMutation(trpc.disk.clean.mutationOptions({ onSettled: () => disk.refetch() }));
  const free = disk.data && (
    <span className="whitespace-nowrap">{formatBytes(disk.data.free_bytes)} is free.</span>
  );
  return (
    <>
      <PageHeader
        title="Disk"
        description={<>The space that each project takes in the server’s data folder. {free}</>}
      >
        {disk.data && (
          <Button variant="primary" busy={clean.isPending} onClick={() => clean.mutate({})}>
            Clean up
          </Button>
        )}
      </PageHeader>
      <SettingsList label="Disk use" query={disk} empty={{ icon: <HardDrive />, title: "No projects yet" }}>
        {(use) => <ProjectUse key={use.project_id} use={use} />}
      </SettingsList>
      <p role="status" className="mt-3 font-medium empty:hidden">
        {clean.data && describeClean(clean.data)}
      </p>
      <p className="mt-3 text-xs text-muted">
        Cleaning up removes spare worktrees, the worktrees of ended flow runs whose work is on their branch,
        and the package caches of projects with no open flow run. Branches and diffs stay.
      </p>
    </>
  );
}

function ProjectUse({ use }: { use: Use }) {
  return (
    <Row
      title={
        <>
          {use.project}
          <span className="ml-auto tabular-nums">{formatBytes(use.bytes)}</span>
        </>
      }
      detail={
        <dl className="mt-1 grid grid-cols-2 gap-x-4 gap-y-1.5 sm:grid-cols-5">
          {parts.map(([key, label]) => (
            <div key={key}>
              <dt>{label}</dt>
              <dd className="text-sm tabular-nums">{formatBytes(use[key].bytes)}</dd>
            </div>
          ))}
        </dl>
      }
    />
  );
}
