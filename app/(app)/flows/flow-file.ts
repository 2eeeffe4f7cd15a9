import { useSearchParams } from "next/navigation";
import { type Outputs, queryClient, trpc } from "@/app/client/api";
import { pickProject, useProjects } from "@/app/client/projects";

export type FlowFile = Outputs["flows"]["get"];
export type Scope = FlowFile["scope"];

export const scopeWords: Record<Scope, string> = {
  project: "project",
  global: "global",
  builtin: "built-in",
};

export const listHref = (project: number) => `/flows?project=${project}`;

export function flowHref(
  { name, scope }: Pick<FlowFile, "name" | "scope">,
  project: number,
  page = "",
): string {
  return `/flows/${encodeURIComponent(name)}${page}?scope=${scope}&project=${project}`;
}

/** The project that the address names, or else the usual one. */
export function useChosenProject() {
  const projects = useProjects();
  const wanted = Number(useSearchParams().get("project"));
  const all = projects.data?.items;
  return { ...projects, data: all && { all, project: pickProject(all, wanted) } };
}

export const refreshFlows = () => queryClient.invalidateQueries(trpc.flows.pathFilter());

/** A flow file that is being edited. */
export type EditedFlow = {
  name: string;
  scope: Scope;
  project: number;
  source: string;
  replaces: string | null;
};

export type Replays = Outputs["replay"]["flow"]["items"];
