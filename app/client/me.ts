import { useQuery } from "@tanstack/react-query";
import { leaveFor, trpc } from "./api";

/** Who is signed in. Until that is known, they may do nothing. */
export function useMe() {
  const { data: me } = useQuery(trpc.account.me.queryOptions(undefined, { staleTime: 30_000 }));
  return { me, canAct: me !== undefined && me.role !== "viewer", isAdmin: me?.role === "admin" };
}

export async function signOut(): Promise<void> {
  const reply = await fetch("/api/auth/sign-out", {
    method: "POST",
    headers: { "content-type": "application/json" },
  });
  if (!reply.ok) throw new Error("Could not sign out. Try again.");
  // Drafts are the member's own.
  localStorage.clear();
  leaveFor("/sign-in");
}
