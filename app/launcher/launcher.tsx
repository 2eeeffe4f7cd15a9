import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { trpc } from "../client/api";
import { useDraft } from "../client/draft";
import { type Project, pickProject, projectOptions, useProjects } from "../client/projects";
import { Dialog } from "../ui/dialog";
import { Field, Select } from "../ui/field";
import { Empty, QueryState } from "../ui/query-state";
import { Tabs } from "../ui/tabs";
import { LaunchForm, TASK } from "./launch-form";
import type { Launch } from "./open-launcher";

type Props = { prefilled: Launch; onClose(): void };

const tabs = [
  { value: "flow", label: "From a flow" },
  { value: "task", label: "One-off task" },
] as const;

export function Launcher({ prefilled, onClose }: Props) {
  const projects = useProjects();
  const [tab, setTab] = useState<"flow" | "task">(prefilled.flow === TASK ? "task" : "flow");
  const [wanted, setWanted] = useState(prefilled.project);
  const all = projects.data?.items ?? [];
  const project = pickProject(all, wanted);

  return (
    <Dialog title="Start a flow" onClose={onClose}>
      <Tabs label="What to start" tabs={tabs} value={tab} onChange={setTab} className="-mt-2" />
      {all.length > 1 && (
        <Field label="Project">
          <Select
            options={projectOptions(all)}
            value={project?.id}
            onChange={({ target }) => setWanted(Number(target.value))}
          />
        </Field>
      )}
      <QueryState
        query={projects}
        empty={<Empty title="There is no project">An admin can add one in Settings.</Empty>}
      >
        {() =>
          project && (
            <ChosenFlowForm project={project} task={tab === "task"} prefilled={prefilled} onClose={onClose} />
          )
        }
      </QueryState>
    </Dialog>
  );
}

function ChosenFlowForm({ project, task, prefilled, onClose }: Props & { project: Project; task: boolean }) {
  const flows = useQuery(trpc.flows.list.queryOptions({ project: project.name }, { staleTime: 0 }));
  const [lastChosen, remember] = useDraft<string>("launch");
  const [chosen, setChosen] = useState(prefilled.flow === TASK ? undefined : prefilled.flow);

  return (
    <QueryState query={flows}>
      {({ items }) => {
        const listed = items
          .filter(({ name }) => (name === TASK) === task)
          .toSorted((a, b) => Number(b.name === "ticket") - Number(a.name === "ticket"));
        const named = (wanted?: string | null) => listed.find(({ name }) => name === wanted);
        const flow =
          named(chosen) ?? named(lastChosen) ?? listed.find(({ scope }) => scope === "project") ?? listed[0];
        const gone = !task && chosen !== undefined && !named(chosen);
        if (!flow)
          return (
            <Empty title="This project has no such flow">Flows live in its .needs-you/flows folder.</Empty>
          );
        return (
          <>
            {!task && (
              <Field
                label="Flow"
                hint={gone ? undefined : flow.description}
                error={gone && `There is no flow ${chosen} in ${project.name}. Choose another.`}
              >
                <Select
                  options={listed.map(({ name }) => name)}
                  value={gone ? "" : flow.name}
                  onChange={({ target }) => {
                    setChosen(target.value);
                    remember(target.value);
                  }}
                >
                  {gone && <option value="">Choose…</option>}
                </Select>
              </Field>
            )}
            {!gone && (
              <LaunchForm
                key={flow.name}
                project={project}
                flow={flow}
                values={flow.name === prefilled.flow ? prefilled.args : undefined}
                onClose={onClose}
              />
            )}
          </>
        );
      }}
    </QueryState>
  );
}
