import { useMutation } from "@tanstack/react-query";
import { api, queryClient, trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { Button } from "@/app/ui/button";
import { CopyButton } from "@/app/ui/copy-button";
import { ExactText } from "@/app/ui/exact-text";
import { FlowRunLink } from "@/app/ui/flow-run-link";
import { Section } from "@/app/ui/section";
import { toast } from "@/app/ui/toast";
import { counted } from "@/server/text/counted.ts";
import type { InsightsData } from "./insights-data";

export function NeedlessCard({ card }: { card: NonNullable<InsightsData["needless_card"]> }) {
  const { what, fix, edit, rules, count, of, flow, project_id, last_flow_run_id } = card;
  const { isAdmin } = useMe();
  const add = useMutation({
    async mutationFn() {
      for (const rule of rules ?? []) await api.rules.add.mutate({ id: project_id, ...rule });
    },
    onSuccess: () => toast("Added. You can remove it in the project’s settings."),
    onSettled: () => queryClient.invalidateQueries(trpc.insights.pathFilter()),
  });
  return (
    <Section title="The commonest needless card">
      <div className="card flex flex-col gap-2 p-3 wrap-anywhere">
        <div>
          <p className="font-medium">
            <ExactText>{what}</ExactText>
          </p>
          <p className="text-xs text-muted">
            {count} of the last {counted(of, "card")}, most recently in {flow}{" "}
            <FlowRunLink id={last_flow_run_id} />
          </p>
        </div>
        <p>
          {fix} {rules && !isAdmin && "An admin can do that here."}
        </p>
        {edit && (
          <div className="flex items-start gap-1">
            <pre className="code-block flex-1">{edit}</pre>
            <CopyButton text={edit} label="Copy the edit" variant="ghost" square />
          </div>
        )}
        {rules && isAdmin && (
          <Button variant="primary" className="self-start" busy={add.isPending} onClick={() => add.mutate()}>
            Allow always
          </Button>
        )}
      </div>
    </Section>
  );
}
