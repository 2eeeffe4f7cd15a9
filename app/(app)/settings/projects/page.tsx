"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Folder, FolderGit2, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { alone, api, type Outputs, trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { type Project, useProjects } from "@/app/client/projects";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { Link } from "@/app/ui/link";
import { PageHeader } from "@/app/ui/page-header";
import { Row, RowButton } from "@/app/ui/rows";
import { SettingsList } from "@/app/ui/settings-list";
import { describeBudget } from "@/server/engine/usage.ts";
import { forgeKinds } from "@/server/forges/kinds.ts";
import { Forges } from "./forges";
import { ProjectDialog, raisedBudget, refreshProjects } from "./project-dialog";

type Source = Outputs["projects"]["forges"]["projects"][number];

export default function ProjectsPage() {
  const { isAdmin } = useMe();
  const projects = useProjects();
  const forges = useQuery(trpc.projects.forges.queryOptions({}, { enabled: isAdmin, trpc: alone }));
  const [editing, setEditing] = useState<{ project?: Project }>();
  return (
    <>
      <PageHeader title="Projects" description="The folders on the server that flows work in.">
        {isAdmin && (
          <Button variant="primary" onClick={() => setEditing({})}>
            <Plus />
            Add project
          </Button>
        )}
      </PageHeader>
      <SettingsList
        label="Projects"
        query={projects}
        empty={{ icon: <Folder />, title: "No projects yet", children: "An admin can add a folder here." }}
      >
        {(project) => (
          <ProjectRow
            key={project.id}
            project={project}
            source={forges.data?.projects.find(({ project_id }) => project_id === project.id)}
            onEdit={isAdmin ? () => setEditing({ project }) : undefined}
          />
        )}
      </SettingsList>
      {isAdmin && <Forges query={forges} />}
      {editing && <ProjectDialog project={editing.project} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function describeSource({ git, origin }: Source): string {
  if (!git) return "Not a git repository, so flows work in the folder itself";
  if (!origin) return "No origin on a forge, so branches stay on the server";
  const { host, repository, forge } = origin;
  return forge
    ? `Pull requests go to ${repository} on ${host} (${forgeKinds[forge].label})`
    : `${repository} is on ${host}, which needs a token for pull requests`;
}

function ProjectRow({ project, source, onEdit }: { project: Project; source?: Source; onEdit?(): void }) {
  const { id, name, path, setup, budget } = project;
  const raised = raisedBudget(project);
  const remove = useMutation(trpc.projects.remove.mutationOptions({ onSettled: refreshProjects }));
  const askToRemove = useMutation({
    async mutationFn() {
      const triggers = await api.projects.triggers.query({ id });
      const paused = triggers.length > 0 ? ` This pauses ${new Intl.ListFormat("en").format(triggers)}.` : "";
      const description = `No flow can be started in it.${paused} Its files and its history stay.`;
      if (await confirm({ title: `Remove ${name}?`, description, action: "Remove", danger: true }))
        remove.mutate({ id });
    },
  });
  const Icon = source?.git ? FolderGit2 : Folder;
  return (
    <Row
      icon={<Icon className="mt-0.5 size-4 shrink-0 self-start text-muted" />}
      title={
        <>
          {name}
          {project.default && <Badge>Default</Badge>}
          {project.demo && <Badge>Demo</Badge>}
        </>
      }
      detail={
        <>
          <code className="block">{path}</code>
          {project.default && <p>The default, since the server was started in it</p>}
          {source && (
            <p className={source.problem ? "text-danger" : ""}>{source.problem ?? describeSource(source)}</p>
          )}
          {budget && (
            <p>
              Budget: {describeBudget(budget)} a day{raised && `, raised to ${raised} for today`}
            </p>
          )}
          {setup && (
            <p className="line-clamp-2">
              Set-up: <code>{setup}</code>
            </p>
          )}
          <Link href={`/settings/projects/${id}`} className="link inline-flex items-center touch:min-h-11">
            {onEdit ? "Rules and secrets" : "Rules"}
          </Link>
        </>
      }
    >
      {onEdit && (
        <>
          {!project.default && (
            <RowButton verb="Remove" name={name} busy={remove.isPending} onClick={() => askToRemove.mutate()}>
              <Trash2 />
            </RowButton>
          )}
          <RowButton verb="Edit" name={name} onClick={onEdit}>
            <Pencil />
          </RowButton>
        </>
      )}
    </Row>
  );
}
