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
  const saying = (news: string) => ({
    meta: { inlineError: true },
    onSuccess: () => refetch().then(() => toast(news)),
  });
  const install = useMutation(trpc.setup.installSandbox.mutationOptions(saying("The sandbox is installed")));
  const turnOff = useMutation(trpc.setup.turnSandboxOff.mutationOptions(saying("The sandbox is off")));

  return (
    <div className="card flex flex-col gap-2 p-4">
      <h3 className="flex items-center gap-2 text-base font-semibold">
        <ShieldAlert className="size-4 text-warning" />
        There is no sandbox
      </h3>
      <p className="text-muted wrap-anywhere">
        {sandbox.problem} Only the demo runs until that is settled. Without a sandbox, agents and commands
        could read this server’s database and secrets.{" "}
        {isAdmin
          ? !sandbox.install_command && "Set it up on the server, or run without it."
          : "Ask an admin."}
      </p>
      {isAdmin && (
        <div className="flex flex-wrap gap-1.5">
          {sandbox.install_command && (
            <Button variant="primary" busy={install.isPending} onClick={() => install.mutate()}>
              Install {sandbox.name}
            </Button>
          )}
          <Button
            title="Sets sandbox: off in config.yaml"
            busy={turnOff.isPending}
            onClick={() => turnOff.mutate()}
          >
            Run without a sandbox
          </Button>
        </div>
      )}
      <InlineError>{(turnOff.error ?? install.error)?.message}</InlineError>
      {install.error && <pre className="code-block">{sandbox.install_command}</pre>}
    </div>
  );
}
