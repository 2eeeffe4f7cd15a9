import { useMutation } from "@tanstack/react-query";
import { alone, queryClient, trpc } from "../client/api";
import { Button } from "../ui/button";
import { toast } from "../ui/toast";
import type { Agents } from "./use-agents";

export function InstallAgent({ agent: { name, label, found, installable } }: { agent: Agents[number] }) {
  const install = useMutation(
    trpc.agents.install.mutationOptions({
      onSuccess(report) {
        queryClient.setQueryData(trpc.agents.get.queryKey({}), report);
        void queryClient.invalidateQueries(trpc.setup.pathFilter());
        toast(`${label} is installed`);
      },
      trpc: alone,
    }),
  );
  if (!installable) return null;
  return (
    <Button
      aria-label={`Install ${label} ${installable}`}
      busy={install.isPending}
      onClick={() => install.mutate({ name })}
    >
      {install.isPending ? "Installing…" : found ? `Install ${installable}` : "Install"}
    </Button>
  );
}
