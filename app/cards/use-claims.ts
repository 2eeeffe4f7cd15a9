import { useMutation, useQuery } from "@tanstack/react-query";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import type { Control } from "./controls";
import { ownClaims } from "./owner";
import type { Waiting } from "./waiting";

/** Claim, release or take over, and then one control for each teammate to assign the card to. */
export function useClaims({ id, terminal, needs_you: { owner, wait_id } }: Waiting): Control[] {
  const { me } = useMe();
  const team = useQuery(trpc.team.list.queryOptions(undefined, { staleTime: 30_000 }));
  const options = { onSettled: () => refreshFlowRun(id) };
  const claim = useMutation(trpc.waits.claim.mutationOptions(options));
  const release = useMutation(trpc.waits.release.mutationOptions(options));

  const others = team.data?.items.filter(
    ({ id, role }) => role !== "viewer" && id !== me?.id && id !== owner?.id,
  );
  const mine = owner !== null && owner.id === me?.id;
  // Only a claim that the person has seen is taken over.
  const card = { id, wait_id, take_over: owner !== null && !mine };
  function claimHere() {
    ownClaims.add(wait_id);
    claim.mutate(card);
  }

  // Nobody else sees a private session.
  if (terminal && !terminal.shared) return [];
  return [
    mine
      ? { label: "Release", key: "c", press: () => release.mutate(card) }
      : { label: owner ? "Take over" : "Claim", key: "c", press: claimHere },
    ...(others ?? []).map((member) => ({
      label: `Assign to ${member.name}`,
      press: () => claim.mutate({ ...card, member_id: member.id }),
    })),
  ];
}
