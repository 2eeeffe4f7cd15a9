import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { useRouter } from "next/navigation";
import { fold } from "@/server/text/fold.ts";
import { oneLine } from "@/server/text/shorten.ts";
import { SEARCH_LENGTH } from "../board/filter";
import { trpc } from "../client/api";
import { signOut, useMe } from "../client/me";
import { pickProject, useProjects } from "../client/projects";
import { openLauncher } from "../launcher/open-launcher";
import { settingsGroups } from "../shell/settings-pages";
import { Dialog } from "../ui/dialog";
import { toast } from "../ui/toast";
import { type Choice, Choices } from "./choices";
import { FlowLine } from "./flow-line";

type Props = { line: string; onType(line: string): void; onClose(): void; onShowKeys(): void };

export function Palette({ line, onType, onClose, onShowKeys }: Props) {
  const router = useRouter();
  const { canAct, isAdmin } = useMe();

  const project = pickProject(useProjects().data?.items ?? []);
  const flows = useQuery(
    trpc.flows.list.queryOptions({ project: project?.name }, { enabled: canAct && Boolean(project) }),
  );
  const isFlowLine = canAct && /^\s*\/flow(\s|$)/i.test(line);
  const search = line.trim().slice(0, SEARCH_LENGTH);
  const found = useQuery(
    trpc.flowRuns.list.queryOptions({ search, limit: 6 }, { enabled: search !== "" && !isFlowLine }),
  );

  const closing = (run: () => void) => () => {
    onClose();
    run();
  };
  const go = (href: string) => closing(() => router.push(href));
  const words = fold(search).split(/\s+/);
  const matching = (choices: Choice[]) =>
    choices.filter(({ label, about }) =>
      words.every((word) => fold(`${label} ${about ?? ""}`).includes(word)),
    );

  const starts: Choice[] = [
    { label: "/flow NAME key=value", about: "Start a flow in one line", run: () => onType("/flow ") },
    ...(flows.data?.items ?? []).map(({ name, description }) => ({
      label: `Start ${name}`,
      about: description,
      run: closing(() => openLauncher({ flow: name, project: project?.id })),
    })),
  ];
  const places: Choice[] = [
    { label: "Board", run: go("/") },
    { label: "My cards", run: go("/?mine=1") },
    ...settingsGroups(isAdmin)
      .flatMap(({ pages }) => pages)
      .map(({ label, about, href }) => ({ label, about, run: go(href) })),
  ];
  const others: Choice[] = [
    { label: "Show the keys", run: onShowKeys },
    { label: "Sign out", run: closing(() => signOut().catch((error) => toast.error(error.message))) },
  ];
  const flowRuns = (found.data?.items ?? []).map((flowRun) => ({
    label: `#${flowRun.id} ${oneLine(flowRun.title, 100)}`,
    about: `${flowRun.flow} · ${oneLine(flowRun.needs_you?.question ?? flowRun.status, 100)}`,
    run: go(`/flow-runs/${flowRun.id}`),
  }));

  return (
    <Dialog bare title="Command palette" onClose={onClose}>
      <Command label="Command palette" shouldFilter={false} loop vimBindings={false}>
        <Command.Input
          data-autofocus
          autoCapitalize="off"
          placeholder={canAct ? "Search, or type /flow NAME key=value" : "Search"}
          value={line}
          onValueChange={onType}
          className="h-12 w-full border-b px-4 text-base outline-none placeholder:text-muted touch:text-[max(16px,1rem)]"
        />
        {isFlowLine && project && flows.data ? (
          <FlowLine
            line={line}
            project={project}
            flows={flows.data.items}
            onType={onType}
            onClose={onClose}
          />
        ) : (
          <Choices
            note={flows.error?.message ?? found.error?.message}
            groups={{
              Start: canAct ? matching(starts) : [],
              "Go to": matching(places),
              "Flow runs": flowRuns,
              More: matching(others),
            }}
          />
        )}
      </Command>
    </Dialog>
  );
}
