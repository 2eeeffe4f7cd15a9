import { useQuery } from "@tanstack/react-query";
import { ArrowDownToLine } from "lucide-react";
import { useState } from "react";
import { api, trpc } from "@/app/client/api";
import { FlowBadge } from "@/app/triggers/flow-badge";
import { LastFiring } from "@/app/triggers/last-firing";
import { TriggerRow } from "@/app/triggers/trigger-row";
import { CopyButton } from "@/app/ui/copy-button";
import { keptFresh, SettingsList } from "@/app/ui/settings-list";
import { LoopbackWarning, SecretDialog } from "../secret-dialog";
import { IncomingDialog, refreshIncoming } from "./incoming-dialog";
import { SecretMenu } from "./secret-menu";
import { type Incoming, senders } from "./senders";
import { WebhookSection } from "./webhook-section";

const empty = {
  icon: <ArrowDownToLine />,
  title: "No incoming webhooks yet",
  children: "Add one to start a flow for each new GitHub issue, failed build or alert.",
};
const changes = {
  procedures: api.incomingWebhooks,
  refresh: refreshIncoming,
  warning: "Calls to its address are refused from now on.",
};

export function IncomingSection() {
  const webhooks = useQuery(trpc.incomingWebhooks.list.queryOptions({}, keptFresh));
  const [editing, setEditing] = useState<{ saved?: Incoming } | null>(null);
  const [shown, show] = useState<(Incoming & { secret: string }) | null>(null);
  return (
    <WebhookSection
      title="Incoming"
      description="A call with the right secret starts a flow."
      onAdd={() => setEditing({})}
    >
      <SettingsList label="Incoming webhooks" query={webhooks} empty={empty}>
        {(saved) => (
          <TriggerRow
            key={saved.id}
            item={saved}
            badge={<FlowBadge {...saved} />}
            changes={{ ...changes, edit: () => setEditing({ saved }) }}
            menu={
              <SecretMenu
                description="The old one stops working at once."
                name={saved.name}
                replace={() => api.incomingWebhooks.replaceSecret.mutate({ id: saved.id }).then(show)}
              />
            }
            detail={
              <>
                <p>
                  {senders[saved.scheme].label} · <code className="select-all">{saved.url}</code>
                </p>
                {saved.last ? <LastFiring last={saved.last} /> : <p>Not called yet</p>}
              </>
            }
          >
            <CopyButton
              variant="ghost"
              square
              title="Copy the address"
              label={`Copy the address: ${saved.name}`}
              text={saved.url}
            />
          </TriggerRow>
        )}
      </SettingsList>
      {editing && <IncomingDialog {...editing} onCreated={show} onClose={() => setEditing(null)} />}
      {shown && (
        <SecretDialog
          title="Copy the secret"
          description={`It is not shown again. ${senders[shown.scheme].setUp}`}
          secret={shown.secret}
          onClose={() => show(null)}
        >
          <div className="flex items-center gap-2">
            <p className="min-w-0 flex-1 text-muted wrap-anywhere">
              Address: <code className="text-ink select-all">{shown.url}</code>
            </p>
            <CopyButton variant="ghost" square label="Copy the address" text={shown.url} />
          </div>
          <LoopbackWarning link={shown} />
        </SecretDialog>
      )}
    </WebhookSection>
  );
}
