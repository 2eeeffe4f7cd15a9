import { useEffect, useEffectEvent, useRef } from "react";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { useMe } from "../client/me";
import { Avatar } from "../ui/avatar";
import { toast } from "../ui/toast";
import type { Waiting } from "./waiting";

/** The waits that the reader has claimed here, which are no news to them. */
export const ownClaims = new Set<number>();

/** Who has claimed the card. With `brief`, only their picture. */
export function Owner({ wait: { owner }, brief }: { wait: NeedsYou; brief?: boolean }) {
  const { me } = useMe();
  if (!owner) return null;
  return (
    <span className="flex min-w-0 items-center gap-1.5 self-center text-xs text-muted">
      <Avatar name={owner.name} />
      <span className={brief ? "sr-only" : "truncate"}>
        Claimed by {owner.id === me?.id ? "you" : owner.name}
      </span>
    </span>
  );
}

/** Tells the reader when a teammate assigns this card to them. */
export function useClaimNews({ title, needs_you: { owner, wait_id } }: Waiting): void {
  const { me } = useMe();
  const changed = useEffectEvent(() => {
    if (owner && owner.id === me?.id && !ownClaims.delete(wait_id)) toast(`${title} is now yours`);
  });
  const last = useRef(owner?.id);
  useEffect(() => {
    if (owner?.id !== last.current) changed();
    last.current = owner?.id;
  }, [owner?.id]);
}
