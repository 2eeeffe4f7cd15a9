import { useMutation, useQuery } from "@tanstack/react-query";
import { Inbox, Play } from "lucide-react";
import { refreshFlowRun } from "../cards/use-act";
import { type Outputs, trpc } from "../client/api";
import { useMe } from "../client/me";
import { Button } from "../ui/button";
import { Markdown } from "../ui/markdown";
import { Empty } from "../ui/query-state";

const LOOK_AGAIN_MS = 5000;

type Agents = Outputs["setup"]["agents"]["items"];

const isConnected = (agents: Agents) => agents.some(({ found, signed_in }) => found && signed_in !== false);

/** The Needs you column with no card in it. On a new install, it says how to get the first one. */
export function AllClear() {
  const { isAdmin } = useMe();
  const { data, error } = useQuery(
    trpc.setup.agents.queryOptions(undefined, {
      staleTime: 60_000,
      refetchInterval: ({ state }) => !(state.data && isConnected(state.data.items)) && LOOK_AGAIN_MS,
    }),
  );
  const demo = useMutation(
    trpc.setup.startDemo.mutationOptions({ onSuccess: ({ id }) => refreshFlowRun(id) }),
  );
  const demoButton = (variant: "primary" | "ghost") =>
    isAdmin && (
      <Button variant={variant} busy={demo.isPending} onClick={() => demo.mutate()}>
        {!demo.isPending && <Play />}
        Run the demo
      </Button>
    );

  if (!data || isConnected(data.items)) {
    return (
      <div className="lg:pt-[14dvh]">
        <Empty title="Nothing needs you" icon={<Inbox />} action={data && demoButton("ghost")}>
          {error?.data ? error.message : "When a flow run waits for a person, its card shows here."}
        </Empty>
      </div>
    );
  }
  return (
    <>
      <div className="card flex flex-col items-start gap-2 p-4">
        <h3 className="text-base font-semibold">See it work in a minute</h3>
        <p className="text-muted">
          In the demo, a scripted agent mends failing tests in a small git repository of its own. It uses no
          model, and brings you a question, a run limit and a proposed stop.{" "}
          {!isAdmin && "An admin can start it here."}
        </p>
        {demoButton("primary")}
      </div>
      <div className="card flex flex-col gap-2 p-4">
        <h3 className="text-base font-semibold">Connect an agent</h3>
        <p className="text-muted">
          No agent is ready on the server. Set up one of these, and this page will notice. Any other ACP agent
          goes under “agents” in config.yaml.
        </p>
        <ul className="divide-y">
          {data.items.map(({ name, label, fix }) => (
            <li key={name} className="py-2 last:pb-0">
              <p className="font-medium">{label}</p>
              <Markdown className="text-muted [&_code]:text-ink">{fix ?? ""}</Markdown>
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
