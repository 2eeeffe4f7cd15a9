"use client";

import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { trpc } from "@/app/client/api";
import { QueryState } from "@/app/ui/query-state";
import { Editor } from "../editor";
import { flowHref, listHref, type Scope, useChosenProject } from "../flow-file";
import { FlowView } from "../flow-view";
import { NamedFlow, NoProject } from "../named-flow";

const EXAMPLE = `description: Build a change, test it, and ask before it ends
args:
  task: { type: string, required: true, description: What to build }
propose: auto
steps:
  implement:
    prompt: |
      {{ args.task }}
      {% if steps.test.error %}The tests failed:
      {{ steps.test.error | quote }}{% endif %}
      {% if steps.review.note %}The reviewer says: {{ steps.review.note }}{% endif %}
    max_runs: 3
  test:
    run: npm test
    on_fail: implement
  review:
    ask: Is it done?
    options: [done, rework]
    next:
      - { when: steps.review.result == "done", to: end }
      - { to: implement }
`;

export default function NewFlowPage() {
  const query = useSearchParams();
  // A flow may be named "new", and its page's address has a scope.
  if (query.has("scope"))
    return <NamedFlow name="new">{(file, project) => <FlowView file={file} project={project} />}</NamedFlow>;
  const copy = query.get("copy");
  if (copy)
    return <FromFlow name={copy} scope={query.get("of") as Scope} project={Number(query.get("project"))} />;
  return query.has("from") ? <FromFlowRun id={Number(query.get("from"))} /> : <FromExample />;
}

function FromExample() {
  return (
    <QueryState query={useChosenProject()}>
      {({ project }) =>
        project ? (
          <Editor
            key={project.id}
            draftName={`flow:${project.id}:new`}
            title="New flow"
            back={{ href: listHref(project.id), label: "Flows" }}
            start={{ project: project.id, name: "", scope: "project", source: EXAMPLE, replaces: null }}
          />
        ) : (
          <NoProject />
        )
      }
    </QueryState>
  );
}

function FromFlow(original: { name: string; scope: Scope; project: number }) {
  const { name, scope, project } = original;
  const file = useQuery(trpc.flows.get.queryOptions(original));
  return (
    <QueryState query={file}>
      {({ source }) => (
        <Editor
          draftName={`flow:${project}:copy:${scope}:${name}`}
          title={`Duplicate ${name}`}
          back={{ href: flowHref(original, project), label: name }}
          start={{ project, name: `${name}-copy`, scope: "project", source, replaces: null }}
        />
      )}
    </QueryState>
  );
}

function FromFlowRun({ id }: { id: number }) {
  const made = useQuery(trpc.flows.fromFlowRun.queryOptions({ id }));
  return (
    <QueryState query={made}>
      {({ name, source, project_id }) => (
        <Editor
          key={id}
          draftName={`flow:from:${id}`}
          title="Save as flow"
          description={`What flow run #${id} did, with its values filled in.`}
          back={{ href: `/flow-runs/${id}`, label: `Flow run #${id}` }}
          start={{ project: project_id, name, scope: "project", source, replaces: null }}
        />
      )}
    </QueryState>
  );
}
