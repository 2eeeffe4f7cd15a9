import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { api, trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { toast } from "@/app/ui/toast";
import { type FlowFile, listHref, refreshFlows, scopeWords } from "./flow-file";

type Props = { file: FlowFile; project: number };

export function DeleteButton({ file: { name, scope, path, hash, overrides }, project }: Props) {
  const router = useRouter();
  const remove = useMutation(
    trpc.flows.delete.mutationOptions({
      onSuccess() {
        toast(`Deleted ${name}`);
        router.replace(listHref(project));
      },
      onSettled: () => void refreshFlows(),
    }),
  );

  /** Read as it is pressed, so that a quick press misses no schedule or webhook. */
  async function whatFollows() {
    if (overrides) return `The ${scopeWords[overrides]} flow of this name takes its place.`;
    const lists = await Promise.all([api.schedules.list.query({}), api.incomingWebhooks.list.query({})]);
    const users = lists
      .flatMap(({ items }) => items.map(({ name, flow, project_id }) => ({ name, flow, project_id })))
      .filter(({ flow, project_id }) => flow === name && (scope === "global" || project_id === project))
      .map((trigger) => `“${trigger.name}”`);
    return `Whatever starts it will fail: ${[...users, "any flow that has it as a step"].join(", ")}.`;
  }
  async function ask() {
    const description = `This removes ${path}. Flow runs keep their own copy. ${await whatFollows().catch(() => "")}`;
    if (await confirm({ title: `Delete ${name}?`, description, action: "Delete", danger: true }))
      remove.mutate({ name, scope, project, hash: hash ?? undefined });
  }
  return (
    <Button busy={remove.isPending} onClick={ask}>
      <Trash2 />
      Delete
    </Button>
  );
}
