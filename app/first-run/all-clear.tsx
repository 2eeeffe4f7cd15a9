import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { trpc } from "../client/api";
import { loadLater } from "../ui/load-later";
import { Empty, Loading } from "../ui/query-state";
import { DemoButton } from "./demo-button";
import type { Agents } from "./welcome";

const Welcome = loadLater(async () => (await import("./welcome")).Welcome);

const LOOK_AGAIN_MS = 5000;

const isConnected = (agents: Agents) => agents.some(({ found, signed_in }) => found && signed_in !== false);

/** The Needs you column with no card in it. On a new install, it says how to get the first one. */
export function AllClear() {
  const { data, error } = useQuery(
    trpc.setup.agents.queryOptions(undefined, {
      staleTime: 60_000,
      refetchInterval: ({ state }) => !(state.data && isConnected(state.data.items)) && LOOK_AGAIN_MS,
    }),
  );
  if (!data && !error) return <Loading />;
  if (data && !isConnected(data.items)) return <Welcome agents={data.items} />;
  return (
    <div className="lg:pt-[14dvh]">
      <Empty title="Nothing needs you" icon={<Inbox />} action={<DemoButton variant="ghost" />}>
        {error?.data ? error.message : "When a flow run waits for a person, its card shows here."}
      </Empty>
    </div>
  );
}
