import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowUpFromLine } from "lucide-react";
import { useState } from "react";
import { api, trpc } from "@/app/client/api";
import { TriggerRow } from "@/app/triggers/trigger-row";
import { Link } from "@/app/ui/link";
import { RowButton } from "@/app/ui/rows";
import { keptFresh, SettingsList } from "@/app/ui/settings-list";
import { toast } from "@/app/ui/toast";
import { SecretDialog } from "../secret-dialog";
import { type Outgoing, OutgoingDialog, refreshOutgoing } from "./outgoing-dialog";
import { SecretMenu } from "./secret-menu";
import { WebhookSection } from "./webhook-section";

const empty = {
  icon: <ArrowUpFromLine />,
  title: "No outgoing webhooks yet",
  children: "Add one to tell a pager, a dashboard or a script of your own.",
};
const changes = {
  procedures: api.outgoingWebhooks,
  refresh: refreshOutgoing,
  warning: "Events that have not reached it yet are dropped.",
};

export function OutgoingSection() {
  const webhooks = useQuery(trpc.outgoingWebhooks.list.queryOptions({}, keptFresh));
  const failing = useQuery(trpc.deliveries.failing.queryOptions({}, keptFresh)).data?.items;
  const sendTest = useMutation(
    trpc.outgoingWebhooks.test.mutationOptions({
      onSuccess: () => toast("A test is on its way. Deliveries shows how it went."),
    }),
  );
  const [editing, setEditing] = useState<{ saved?: Outgoing } | null>(null);
  const [shown, show] = useState<{ secret: string } | null>(null);
  const errorOf = ({ id }: Outgoing) =>
    failing?.find(({ channel, destination }) => channel === "webhook" && destination === String(id))?.error;
  return (
    <WebhookSection
      title="Outgoing"
      description="A signed event is posted to your address when a card opens or a flow run ends."
      onAdd={() => setEditing({})}
    >
      <SettingsList label="Outgoing webhooks" query={webhooks} empty={empty}>
        {(saved) => (
          <TriggerRow
            key={saved.id}
            item={saved}
            changes={{ ...changes, edit: () => setEditing({ saved }) }}
            menu={
              <SecretMenu
                description="For 24 hours, events are signed with the old one too."
                name={saved.name}
                replace={() => api.outgoingWebhooks.replaceSecret.mutate({ id: saved.id }).then(show)}
              />
            }
            detail={
              <>
                <p>
                  <code>{new URL(saved.url).host}</code> · {saved.events.join(", ")}
                </p>
                {errorOf(saved) && (
                  <p className="text-danger">
                    {errorOf(saved)}{" "}
                    <Link href="/settings/deliveries" className="link">
                      See deliveries
                    </Link>
                  </p>
                )}
              </>
            }
          >
            <RowButton
              verb="Send a test"
              name={saved.name}
              onClick={() => sendTest.mutate({ id: saved.id })}
            />
          </TriggerRow>
        )}
      </SettingsList>
      {editing && <OutgoingDialog {...editing} onCreated={show} onClose={() => setEditing(null)} />}
      {shown && (
        <SecretDialog
          title="Copy the secret"
          description="It is not shown again. Give it to any Standard Webhooks library to verify each event."
          secret={shown.secret}
          onClose={() => show(null)}
        />
      )}
    </WebhookSection>
  );
}
