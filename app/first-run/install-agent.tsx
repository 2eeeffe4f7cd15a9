import { useMutation } from "@tanstack/react-query";
import { alone, trpc } from "../client/api";
import { Button } from "../ui/button";
import { showReport } from "./agents-report";
import type { Agents } from "./use-agents";

type Props = { agent: Pick<Agents[number], "name" | "label" | "found" | "installable"> };

export function InstallAgent({ agent: { name, label, found, installable } }: Props) {
  const install = useMutation(
    trpc.agents.install.mutationOptions({
      onSuccess: (report) => showReport(report, `${label} is installed`),
      trpc: alone,
    }),
  );
  if (!installable) return null;
  const verb = found ? "Update" : "Install";
  return (
    <Button aria-label={`${verb} ${label}`} busy={install.isPending} onClick={() => install.mutate({ name })}>
      {install.isPending ? "Installing…" : verb}
    </Button>
  );
}
