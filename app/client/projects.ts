import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { type Outputs, trpc } from "./api";
import { drafts } from "./draft";
import { refresh } from "./live";

export type Project = Outputs["projects"]["list"]["items"][number];
export type ListedFlow = Outputs["flows"]["list"]["items"][number];

export function useProjects() {
  return useQuery(trpc.projects.list.queryOptions({}, { staleTime: 30_000 }));
}

const LAST_PROJECT = "project";

/** Makes it the one that this browser offers first. */
export const rememberProject = (id: number) => drafts.set(LAST_PROJECT, id);

/** By id or name; else the board's filter, the one that was last used here, or the server's own. */
export function pickProject(projects: Project[], wanted?: number | string): Project | undefined {
  const filtered = Number(new URLSearchParams(location.search).get("project"));
  return (
    projects.find(({ id, name }) => wanted === id || wanted === name) ??
    projects.find(({ id }) => id === filtered) ??
    projects.find(({ id }) => id === drafts.get(LAST_PROJECT)) ??
    projects.find((project) => project.default) ??
    projects[0]
  );
}

export function useProjectName(projectId: number): string | undefined {
  const projects = useProjects().data?.items;
  const name = projects?.find(({ id }) => id === projectId)?.name;
  // A terminal session has the project 0, which no list holds.
  const addedSince = projects !== undefined && name === undefined && projectId > 0;
  useEffect(() => {
    if (addedSince) void refresh(trpc.projects.list.queryKey());
  }, [addedSince]);
  return name;
}

export const projectOptions = (projects: Project[]) =>
  projects.map(({ id, name }) => [String(id), name] as const);
