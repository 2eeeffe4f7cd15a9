import { useMutation } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { CopyButton } from "@/app/ui/copy-button";
import { InlineError } from "@/app/ui/field";
import { toast } from "@/app/ui/toast";
import { SecretDialog } from "../secret-dialog";
import type { ChatService } from "./chat";
import { guides } from "./guides";

export function HttpsWarning({ service: { label, callback_url } }: { service: ChatService }) {
  if (callback_url.startsWith("https:")) return null;
  return (
    <p className="notice text-xs">
      To receive replies, this server needs an HTTPS address that {label} can reach. Set it as{" "}
      <code>public_url</code> in <code>config.yaml</code>.
    </p>
  );
}

export function SecretUrlDialog({
  service,
  url,
  onClose,
}: {
  service: ChatService;
  url: string;
  onClose(): void;
}) {
  return (
    <SecretDialog
      title="Copy the callback URL"
      description={`${guides[service.name].after} It holds a secret, and is not shown again.`}
      secret={url}
      onClose={onClose}
    >
      <HttpsWarning service={service} />
    </SecretDialog>
  );
}

export function Callback({ service }: { service: ChatService }) {
  const { name, label, callback_url, secret_in } = service;
  const replace = useMutation(trpc.chat.save.mutationOptions());
  const register = useMutation(
    trpc.chat.register.mutationOptions({
      onSuccess: () => toast(`${label} now sends messages here`),
      meta: { inlineError: true },
    }),
  );
  const question = {
    title: "Replace the callback URL?",
    description: `The old one stops working at once, so give ${label} the new one.`,
    action: "Replace",
    danger: true,
  };
  return (
    <div className="flex flex-col gap-1.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-3">
        <h3 className="mr-auto font-medium">Callback URL</h3>
        {secret_in === "path" && (
          <Button
            busy={replace.isPending}
            onClick={async () =>
              (await confirm(question)) && replace.mutate({ service: name, values: {}, new_secret: true })
            }
          >
            Replace
          </Button>
        )}
        {secret_in === "header" && (
          <Button busy={register.isPending} onClick={() => register.mutate({ service: name })}>
            Register
          </Button>
        )}
        {!secret_in && <CopyButton text={callback_url} />}
      </div>
      <code className="text-xs wrap-anywhere">
        {callback_url}
        {secret_in === "path" && "/••••••••"}
      </code>
      {secret_in !== "path" && <p className="text-xs text-muted">{guides[name].after}</p>}
      <InlineError>{register.error?.message}</InlineError>
      <HttpsWarning service={service} />
      {replace.data?.secret_url && (
        <SecretUrlDialog service={service} url={replace.data.secret_url} onClose={replace.reset} />
      )}
    </div>
  );
}
