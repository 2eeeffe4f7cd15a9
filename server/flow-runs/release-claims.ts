import type { Actor } from "../engine/events.ts";
import { Refusal } from "../errors.ts";
import type { Core } from "../store/core.ts";
import { act } from "./act.ts";

/** For a member who can no longer act on cards. */
export async function releaseClaims(core: Core, memberId: string, actor: Actor): Promise<void> {
  const heads = await core.flowRuns.heads({ where: { ownerId: memberId, lane: "needs_you" } });
  const releases = heads.map(({ id, state: { wait } }) => {
    // `ownerId` also names whoever started a flow run that nobody has claimed.
    if (wait?.owner?.id !== memberId) return undefined;
    return act(core, id, { type: "claim", wait_id: wait.id, owner: null, take_over: true }, actor).catch(
      (error) => {
        const settledMeanwhile = error instanceof Refusal && error.code === "wait_changed";
        if (!settledMeanwhile) throw error;
      },
    );
  });
  await Promise.all(releases);
}
