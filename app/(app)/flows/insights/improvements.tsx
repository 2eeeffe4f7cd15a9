import { Badge, type Tone } from "@/app/ui/badge";
import { FlowRunLink } from "@/app/ui/flow-run-link";
import { Section } from "@/app/ui/section";
import { percent, sample } from "@/server/improve/signals.ts";
import { counted } from "@/server/text/counted.ts";
import type { InsightsData } from "./insights-data";

type Improvement = InsightsData["improvements"][number];

const verdicts: Record<Improvement["verdict"], [Tone, string]> = {
  held: ["success", "Held"],
  falsified: ["danger", "Did not hold"],
  inconclusive: ["warning", "Inconclusive"],
  too_early: ["neutral", "Too early to say"],
};

export function Improvements({ items }: { items: Improvement[] }) {
  if (items.length === 0) return null;
  return (
    <Section title="Improvements" about="What each one expected, and what the flow runs with its edits show.">
      <ul className="card divide-y">
        {items.map(
          ({ flow_run_id, pull_request, step, hypothesis, baseline, flow_runs, measured, verdict }) => (
            <li key={flow_run_id} className="flex flex-col gap-1 p-3">
              <div className="flex items-start justify-between gap-3">
                <p className="min-w-0 font-medium wrap-anywhere">{hypothesis.after}</p>
                <Badge tone={verdicts[verdict][0]}>{verdicts[verdict][1]}</Badge>
              </div>
              <p className="text-muted wrap-anywhere">
                <span className="capitalize">{hypothesis.metric}</span> of {step} was {percent(baseline)}, and
                was expected to fall to {percent(hypothesis.expected)} or less.{" "}
                {measured === null
                  ? `A verdict takes ${sample.least} ended flow runs with its edits; so far there are ${flow_runs}.`
                  : `Over ${counted(flow_runs, "flow run")} since, it is ${percent(measured)}.`}
              </p>
              <p className="text-xs text-muted">
                From <FlowRunLink id={flow_run_id} />
                {pull_request && (
                  <>
                    {" · "}
                    <a href={pull_request} target="_blank" rel="noopener noreferrer" className="link">
                      Pull request
                    </a>
                  </>
                )}
              </p>
            </li>
          ),
        )}
      </ul>
    </Section>
  );
}
