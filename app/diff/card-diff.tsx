import { useQuery } from "@tanstack/react-query";
import { alone, trpc } from "../client/api";
import { Folded } from "../ui/folded";
import { QueryState } from "../ui/query-state";
import { Files } from "./files";

/** All of a flow run's changes, to read on its card. Comments are written in the review. */
export function CardDiff({ id, folded }: { id: number; folded: boolean }) {
  const diff = useQuery(trpc.workspaces.diff.queryOptions({ id }, { gcTime: 0, trpc: alone }));
  const files = (
    <QueryState query={diff}>{(data) => data && <Files diff={data} commenting={null} />}</QueryState>
  );
  // The message box has the foot of the card, so the bar of files does not stick there.
  return folded ? <Folded>{files}</Folded> : <div className="**:[.bottom-0]:static">{files}</div>;
}
