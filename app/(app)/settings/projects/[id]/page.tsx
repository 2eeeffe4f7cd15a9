"use client";

import { Folder } from "lucide-react";
import { usePathPart } from "@/app/client/address";
import { useMe } from "@/app/client/me";
import { useProjects } from "@/app/client/projects";
import { BackLink } from "@/app/ui/back-link";
import { PageHeader } from "@/app/ui/page-header";
import { Empty, QueryState } from "@/app/ui/query-state";
import { Rules } from "../rules";
import { Secrets } from "../secrets";

export default function ProjectPage() {
  const { isAdmin } = useMe();
  const id = Number(usePathPart("/settings/projects/"));
  return (
    <>
      <BackLink href="/settings/projects">Projects</BackLink>
      <QueryState query={useProjects()}>
        {({ items }) => {
          const project = items.find((each) => each.id === id);
          if (!project) return <Empty framed icon={<Folder />} title="There is no such project" />;
          return (
            <>
              <PageHeader
                title={project.name}
                description={<code className="wrap-anywhere">{project.path}</code>}
              />
              <div className="flex flex-col gap-8">
                <Rules projectId={id} />
                {isAdmin && <Secrets projectId={id} />}
              </div>
            </>
          );
        }}
      </QueryState>
    </>
  );
}
