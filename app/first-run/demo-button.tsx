import { useMutation } from "@tanstack/react-query";
import { Moon, Play } from "lucide-react";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Button, type ButtonProps } from "../ui/button";

export function DemoButton({ variant }: Pick<ButtonProps, "variant">) {
  const { isAdmin } = useMe();
  const demo = useMutation(
    trpc.setup.startDemo.mutationOptions({ onSuccess: ({ id }) => refreshFlowRun(id) }),
  );
  const night = useMutation(trpc.setup.startNight.mutationOptions());
  if (!isAdmin) return null;
  return (
    <>
      <Button variant={variant} busy={demo.isPending} onClick={() => demo.mutate()}>
        <Play />
        Run the demo
      </Button>
      <Button variant="ghost" busy={night.isPending} onClick={() => night.mutate()}>
        <Moon />
        Play a small night
      </Button>
      <span className="block w-full text-xs text-muted">
        In the small night, a scripted agent takes three tickets from the backlog to merged.
      </span>
    </>
  );
}
