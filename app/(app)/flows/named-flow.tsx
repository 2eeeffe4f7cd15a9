import { skipToken, useQuery } from "@tanstack/react-query";
import { FolderX, SearchX } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { refusalOf, trpc } from "@/app/client/api";
import { buttonClass } from "@/app/ui/button";
import { Link } from "@/app/ui/link";
import { Empty, QueryState } from "@/app/ui/query-state";
import { type FlowFile, listHref, type Scope, useChosenProject } from "./flow-file";

type Props = {
  name: string;
  /** Go on showing a file that has been deleted since, as an editor must. */
  keep?: boolean;
  children(file: FlowFile, project: number): ReactNode;
};

/** Reads the flow file of this name, in the scope and project that the address names. */
export function NamedFlow({ name, keep, children }: Props) {
  const chosen = useChosenProject();
  const project = chosen.data?.project?.id;
  const scope = (useSearchParams().get("scope") ?? undefined) as Scope | undefined;
  const file = useQuery(
    trpc.flows.get.queryOptions(project === undefined ? skipToken : { name, scope, project }, { gcTime: 0 }),
  );
  const heading = <h1 className="sr-only">{name}</h1>;
  if (project === undefined) {
    return (
      <>
        {heading}
        <QueryState query={chosen}>{() => <NoProject />}</QueryState>
      </>
    );
  }
  if (refusalOf(file.error) === "not_found" && !(keep && file.data)) {
    const all = (
      <Link href={listHref(project)} className={buttonClass()}>
        See all flows
      </Link>
    );
    return (
      <>
        {heading}
        <Empty icon={<SearchX />} title="There is no such flow" action={all}>
          It may have been renamed or deleted.
        </Empty>
      </>
    );
  }
  return (
    <>
      {!file.data && heading}
      <QueryState query={file}>{(data) => children(data, project)}</QueryState>
    </>
  );
}

export function NoProject() {
  return (
    <Empty icon={<FolderX />} title="There is no project">
      Flows run in a project, so add one first.
    </Empty>
  );
}
