import { useMutation } from "@tanstack/react-query";
import { ShieldAlert } from "lucide-react";
import { type Outputs, trpc } from "../client/api";
import { useMe } from "../client/me";
import { Button } from "../ui/button";
import { InlineError } from "../ui/field";
import { toast } from "../ui/toast";

type Props = { sandbox: Outputs["setup"]["sandbox"]; refetch(): Promise<unknown> };

export function NoSandbox({ sandbox, refetch }: Props) {
  const { isAdmin } = useMe();
  const turnOff = useMutation(
    trpc.setup.turnSandboxOff.mutationOptions({
      meta: { inlineError: true },
      onSuccess: () => refetch().then(() => toast("The sandbox is off")),
    }),
  );

  return (
    <div className="card flex flex-col gap-2 p-4">
      <h3 className="flex items-center gap-2 text-base font-semibold">
        <ShieldAlert className="size-4 text-warning" />
        There is no sandbox
      </h3>
      <p className="text-muted wrap-anywhere">
        {sandbox.problem} Only the demo runs until that is fixed. Without a sandbox, agents and commands could
        read and change all of the server user’s files.{" "}
        {isAdmin ? sandbox.install_command && "Run this on the server:" : "Ask an admin."}
      </p>
      {isAdmin && sandbox.install_command && <pre className="code-block">{sandbox.install_command}</pre>}
      {isAdmin && (
        <div className="flex flex-wrap gap-1.5">
          <Button variant="primary" onClick={() => refetch()}>
            Check again
          </Button>
          <Button busy={turnOff.isPending} onClick={() => turnOff.mutate()}>
            Run without a sandbox
          </Button>
          <p className="w-full text-xs text-muted">
            Running without one sets <code>sandbox: off</code> in config.yaml.
          </p>
        </div>
      )}
      <InlineError>{turnOff.error?.message}</InlineError>
    </div>
  );
}
