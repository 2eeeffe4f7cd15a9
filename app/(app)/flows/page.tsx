"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { setQuery } from "@/app/client/address";
import { type Outputs, trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { projectOptions, rememberProject } from "@/app/client/projects";
import { Badge } from "@/app/ui/badge";
import { Button, buttonClass } from "@/app/ui/button";
import { Input, Select } from "@/app/ui/field";
import { Link } from "@/app/ui/link";
import { PageHeader } from "@/app/ui/page-header";
import { Empty, QueryState } from "@/app/ui/query-state";
import { Rows } from "@/app/ui/rows";
import { fold } from "@/server/text/fold.ts";
import { flowHref, type Scope, useChosenProject } from "./flow-file";
import { NoProject } from "./named-flow";
import { OverrideMark } from "./override-mark";

type File = Outputs["flows"]["files"]["items"][number];

const FIRST_SHOWN = 25;
const MORE_SHOWN = 200;

const groups: { scope: Scope; title: string; about: string }[] = [
  { scope: "project", title: "Project", about: "In the project's .needs-you/flows" },
  { scope: "global", title: "Global", about: "For every project on this server" },
  { scope: "builtin", title: "Built-in", about: "Come with Needs You" },
];

export default function FlowsPage() {
  const { isAdmin } = useMe();
  const chosen = useChosenProject();
  const [search, setSearch] = useState("");
  const id = chosen.data?.project?.id;
  return (
    <>
      <PageHeader
        title="Flows"
        description="A project's flow overrides a global one, which overrides a built-in."
      >
        {isAdmin && id !== undefined && (
          <Link href={`/flows/new?project=${id}`} className={buttonClass({ variant: "primary" })}>
            <Plus />
            New flow
          </Link>
        )}
      </PageHeader>
      <QueryState query={chosen}>
        {({ all, project }) =>
          project ? (
            <>
              <div className="mb-5 flex gap-2">
                <Input
                  type="search"
                  aria-label="Find a flow"
                  placeholder="Find a flow"
                  value={search}
                  onChange={(event) => setSearch(event.target.value)}
                />
                {all.length > 1 && (
                  <Select
                    options={projectOptions(all)}
                    aria-label="Project"
                    className="w-36 shrink-0 md:w-48"
                    value={project.id}
                    onChange={({ target }) => {
                      rememberProject(Number(target.value));
                      setQuery({ project: target.value });
                    }}
                  />
                )}
              </div>
              <Catalog project={project.id} search={fold(search.trim())} />
            </>
          ) : (
            <NoProject />
          )
        }
      </QueryState>
    </>
  );
}

function Catalog({ project, search }: { project: number; search: string }) {
  const files = useQuery(trpc.flows.files.queryOptions({ project }));
  const matches = ({ name, description }: File) => fold(`${name} ${description ?? ""}`).includes(search);
  return (
    <QueryState
      query={{ ...files, data: files.data?.items.filter(matches) }}
      empty={<Empty icon={<SearchX />} title="No flow matches" />}
    >
      {(found) => (
        <div className="flex flex-col gap-6">
          {groups.map((group) => {
            const own = found.filter(({ scope }) => scope === group.scope);
            if (search && own.length === 0) return null;
            return <Group key={group.scope} {...group} files={own} project={project} />;
          })}
        </div>
      )}
    </QueryState>
  );
}

function Group({
  title,
  about,
  files,
  project,
}: {
  title: string;
  about: string;
  files: File[];
  project: number;
}) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  return (
    <section>
      <div className="mb-2 flex items-baseline gap-2">
        <h2 className="font-semibold">{title}</h2>
        <span className="text-xs text-muted tabular-nums">{files.length.toLocaleString("en-US")}</span>
        <span className="ml-auto truncate text-xs text-muted">{about}</span>
      </div>
      {files.length === 0 ? (
        <p className="rounded-lg border border-dashed border-line-strong px-4 py-3 text-muted">None yet.</p>
      ) : (
        <Rows label={`${title} flows`}>
          {files.slice(0, shown).map((file) => (
            <FileRow key={file.name} file={file} project={project} />
          ))}
        </Rows>
      )}
      {files.length > shown && (
        <Button className="mt-2" onClick={() => setShown(shown + MORE_SHOWN)}>
          Show {Math.min(MORE_SHOWN, files.length - shown)} more
        </Button>
      )}
    </section>
  );
}

function FileRow({ file, project }: { file: File; project: number }) {
  const { name, description, error } = file;
  return (
    <li className="overflow-hidden first:rounded-t-lg last:rounded-b-lg">
      <Link href={flowHref(file, project)} className="block px-4 py-2.5 -outline-offset-2 hover:bg-canvas">
        <span className="flex flex-wrap items-center gap-x-2 font-medium wrap-anywhere">
          {name} <OverrideMark {...file} /> {error && <Badge tone="danger">Broken</Badge>}
        </span>{" "}
        <span className="line-clamp-2 text-xs text-muted wrap-anywhere">
          {error ? `Line ${error.line}: ${error.message}` : description}
        </span>
      </Link>
    </li>
  );
}
