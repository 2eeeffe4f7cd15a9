import { type Outputs, queryClient, trpc } from "@/app/client/api";

export type Workers = Outputs["workers"]["list"];

/** Each change replies with the whole list. */
export function showWorkers(workers: Workers): void {
  queryClient.setQueryData(trpc.workers.list.queryKey(), workers);
}
