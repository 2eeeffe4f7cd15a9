import type { ActionName } from "@/server/engine/actions.ts";
import { actions } from "@/server/engine/actions.ts";
import { counted } from "@/server/text/counted.ts";
import { useChanges } from "../client/live";
import { useMe } from "../client/me";
import { toast } from "../ui/toast";

/** Says who settled a card, since the card itself is gone. */
export function useTeamNews(): void {
  const { me } = useMe();
  useChanges(({ acted }) => {
    const news = acted.filter(({ by_id, action }) => by_id !== me?.id && action in actions);
    const [first] = news;
    if (!first) return;
    const more = news.length > 1 ? `, and ${counted(news.length - 1, "more action")} by the team` : "";
    toast(`${first.by} ${actions[first.action as ActionName].done} · #${first.flow_run_id}${more}`);
  });
}
