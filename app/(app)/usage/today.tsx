import clsx from "clsx";
import { useMe } from "@/app/client/me";
import { Badge } from "@/app/ui/badge";
import { buttonClass } from "@/app/ui/button";
import { Link } from "@/app/ui/link";
import { Rows } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { describeSpent, measureNames, measures, type Usage } from "./measures";

export function Today({ today }: { today: Usage["today"] }) {
  const { isAdmin } = useMe();
  if (today.length === 0) return null;
  return (
    <Section
      title="Today’s budgets"
      about="They start again at the server’s midnight."
      action={
        isAdmin && (
          <Link href="/settings/projects" className={buttonClass()}>
            Set budgets
          </Link>
        )
      }
    >
      <Rows label="Today’s budgets">
        {today.map((project) => (
          <ProjectToday key={project.project_id} {...project} />
        ))}
      </Rows>
    </Section>
  );
}

function ProjectToday({ project, spent, budget }: Usage["today"][number]) {
  const limits = { usd: budget?.usd, tokens: budget?.tokens, ms: budget?.minutes && budget.minutes * 60_000 };
  const parts = measureNames.map((name) => {
    const limit = limits[name];
    return { name, limit, share: limit ? measures[name].amount(spent) / limit : 0 };
  });
  return (
    <li className="grid grid-cols-3 gap-x-4 gap-y-1 px-4 py-2.5 lg:grid-cols-4">
      <p className="flex flex-wrap items-center gap-x-2 self-start font-medium wrap-anywhere max-lg:col-span-3">
        {project}
        {!budget && <Badge>No budget</Badge>}
        {parts.some(({ share }) => share >= 1) && <Badge tone="warning">Spent</Badge>}
      </p>
      {parts.map(({ name, limit, share }) => (
        <div key={name} className="flex flex-col justify-between gap-1 tabular-nums">
          <p>
            <span className="block text-xs text-muted">{measures[name].label}</span>
            {describeSpent(name, spent)}{" "}
            {limit && <span className="whitespace-nowrap text-muted">of {measures[name].format(limit)}</span>}
          </p>
          {limit && (
            <div className="h-1 overflow-hidden rounded-full bg-line">
              <div
                className={clsx("h-full", share >= 1 ? "bg-warning" : "bg-ink")}
                style={{ width: `${100 * share}%` }}
              />
            </div>
          )}
        </div>
      ))}
    </li>
  );
}
