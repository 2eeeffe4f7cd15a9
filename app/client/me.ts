import { useQuery } from "@tanstack/react-query";
import { api, leaveFor, trpc } from "./api";
import { setAuthor } from "./draft";
import { postAuth } from "./post-auth";

async function readMe() {
  const me = await api.account.me.query();
  // The owner has the same id on every server, but not the same time of joining.
  setAuthor(`${me.id}@${me.joined_at}`);
  return me;
}

export const meQuery = { queryKey: trpc.account.me.queryKey(), queryFn: readMe, staleTime: 30_000 };

/** Who is signed in. Until that is known, they may do nothing. */
export function useMe() {
  const { data: me } = useQuery(meQuery);
  return { me, canAct: me !== undefined && me.role !== "viewer", isAdmin: me?.role === "admin" };
}

export async function signOut(): Promise<void> {
  await postAuth("sign-out", {});
  setAuthor("");
  leaveFor("/sign-in");
}
