import { Copy, Pencil, Play } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { setQuery } from "@/app/client/address";
import { useMe } from "@/app/client/me";
import { Problems } from "@/app/code/problems";
import { Source } from "@/app/code/source";
import { openLauncher } from "@/app/launcher/open-launcher";
import { BackLink } from "@/app/ui/back-link";
import { Badge } from "@/app/ui/badge";
import { Button, buttonClass } from "@/app/ui/button";
import { CopyButton } from "@/app/ui/copy-button";
import { Link } from "@/app/ui/link";
import { loadLater } from "@/app/ui/load-later";
import { PageHeader } from "@/app/ui/page-header";
import { Tabs } from "@/app/ui/tabs";
import { DeleteButton } from "./delete-button";
import { type FlowFile, flowHref, listHref, scopeWords } from "./flow-file";
import { OverrideMark } from "./override-mark";
import { Overview } from "./overview";

type Props = { file: FlowFile; project: number };

const Insights = loadLater(async () => (await import("./insights/insights")).Insights);

const tabs = [
  { value: "overview", label: "Overview" },
  { value: "source", label: "Source" },
  { value: "insights", label: "Insights" },
] as const;

export function FlowView({ file, project }: Props) {
  const { name, scope, definition, overridden_by, hash } = file;
  const { canAct, isAdmin } = useMe();
  const named = useSearchParams().get("tab");
  const tab = definition ? (tabs.find(({ value }) => value === named)?.value ?? "overview") : "source";
  return (
    <>
      <BackLink href={listHref(project)}>Flows</BackLink>
      <PageHeader
        title={name}
        description={
          <>
            <p className="wrap-anywhere">
              {definition?.description ?? "This flow cannot run until its file is fixed."}
            </p>
            <p className="mt-2 flex flex-wrap items-center gap-1.5">
              <Badge>{scopeWords[scope]}</Badge>
              <OverrideMark {...file} />
              {overridden_by && (
                <span className="text-xs">
                  <Link href={flowHref({ name, scope: overridden_by }, project)} className="link">
                    See the one that runs
                  </Link>
                </span>
              )}
            </p>
          </>
        }
      >
        {isAdmin && scope !== "builtin" && <DeleteButton file={file} project={project} />}
        {isAdmin && hash !== null && (
          <>
            <Link
              href={`/flows/new?project=${project}&copy=${encodeURIComponent(name)}&of=${scope}`}
              className={buttonClass()}
            >
              <Copy />
              Duplicate
            </Link>
            <Link href={flowHref(file, project, "/edit")} className={buttonClass()}>
              <Pencil />
              Edit
            </Link>
          </>
        )}
        {canAct && definition && !overridden_by && (
          <Button variant="primary" onClick={() => openLauncher({ flow: name, project })}>
            <Play />
            Run
          </Button>
        )}
      </PageHeader>
      {definition && (
        <Tabs
          label="About the flow"
          tabs={tabs}
          value={tab}
          onChange={(tab) => setQuery({ tab: tab === "overview" ? "" : tab })}
          className="mb-5"
        />
      )}
      {tab === "overview" && definition && <Overview name={name} flow={definition} project={project} />}
      {tab === "insights" && <Insights project={project} name={name} />}
      {tab === "source" && <SourceTab file={file} />}
    </>
  );
}

function SourceTab({ file }: { file: FlowFile }) {
  return (
    <div className="card divide-y overflow-hidden">
      <div className="flex items-center gap-2 py-1 pr-1 pl-3">
        <code className="mr-auto text-xs text-muted wrap-anywhere">
          {file.scope === "builtin" ? `${file.name}.yaml` : file.path}
        </code>
        <CopyButton text={file.source} variant="ghost" square label="Copy the source" />
      </div>
      <Problems checked={file} />
      {file.source && <Source text={file.source} checked={file} />}
    </div>
  );
}
