import { queryClient, trpc } from "@/app/client/api";

/** The change may have been to the reader's own role, so that is read again too. */
export async function refreshTeam(): Promise<void> {
  await Promise.all([
    queryClient.invalidateQueries(trpc.team.pathFilter()),
    queryClient.invalidateQueries(trpc.account.me.queryFilter()),
  ]);
}
