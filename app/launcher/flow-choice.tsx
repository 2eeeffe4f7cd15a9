import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { trpc } from "../client/api";
import { pickProject, projectOptions, useProjects } from "../client/projects";
import { Field, Select } from "../ui/field";
import { describeErrors } from "./describe-errors";

/** The project and flow that a form will start later. `flow` is undefined until it has loaded, and where the saved one is gone. */
export function useFlowChoice(saved?: { project_id: number; flow: string }, usual?: string) {
  const [wanted, choose] = useState({ project: saved?.project_id, flow: saved?.flow });
  const projects = useProjects();
  const all = projects.data?.items ?? [];
  const project =
    wanted.project === undefined
      ? projects.data && pickProject(all)
      : all.find(({ id }) => id === wanted.project);
  const flows = useQuery(
    trpc.flows.list.queryOptions({ project: project?.name }, { enabled: project !== undefined }),
  );
  const listed = flows.data?.items ?? [];
  const flow =
    wanted.flow === undefined
      ? (listed.find(({ name }) => name === usual) ??
        listed.find(({ scope }) => scope === "project") ??
        listed[0])
      : listed.find(({ name }) => name === wanted.flow);
  const error = (projects.error ?? flows.error)?.message ?? (flow && describeErrors(flow));
  return { projects: all, project, flows: listed, flow, error, choose };
}

export function FlowChoice({
  projects,
  project,
  flows,
  flow,
  error,
  choose,
}: ReturnType<typeof useFlowChoice>) {
  return (
    <>
      {(projects.length > 1 || (projects.length > 0 && !project)) && (
        <Field label="Project">
          <Select
            options={projectOptions(projects)}
            required
            value={project?.id ?? ""}
            onChange={({ target }) => choose({ project: Number(target.value), flow: undefined })}
          >
            {!project && <option value="">Choose a project</option>}
          </Select>
        </Field>
      )}
      <Field label="Flow" hint={flow?.description} error={error}>
        <Select
          options={flows.map(({ name }) => name)}
          required
          value={flow?.name ?? ""}
          onChange={({ target }) => choose({ project: project?.id, flow: target.value })}
        >
          {!flow && <option value="">Choose a flow</option>}
        </Select>
      </Field>
    </>
  );
}
