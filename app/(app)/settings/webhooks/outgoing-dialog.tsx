import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Outputs, queryClient, trpc } from "@/app/client/api";
import { reread, withEdits } from "@/app/client/edits";
import { TriggerDialog } from "@/app/triggers/trigger-dialog";
import { Checkbox, Field, Input } from "@/app/ui/field";
import { type EventType, eventTypes, usualEvents } from "@/server/channels/webhooks/event-types.ts";

export type Outgoing = Outputs["outgoingWebhooks"]["list"]["items"][number];

export const refreshOutgoing = () => queryClient.invalidateQueries(trpc.outgoingWebhooks.list.queryFilter());

const eventLabels: Record<EventType, string> = {
  "wait.opened": "A flow run needs someone",
  "wait.proposed": "A proposal arrives",
  "wait.settled": "Someone acts on a wait",
  "flow_run.ended": "A flow run ends",
};

type Props = { saved?: Outgoing; onCreated(webhook: { secret: string }): void; onClose(): void };

const fieldsOf = ({ name, url, events }: Pick<Outgoing, "name" | "url" | "events">) => ({
  name,
  url,
  events,
});

async function update(saved: Outgoing, edited: ReturnType<typeof fieldsOf>) {
  const latest = await reread(api.outgoingWebhooks.list.query({}), saved);
  const fields = withEdits(fieldsOf(saved), edited, fieldsOf(latest));
  await api.outgoingWebhooks.update.mutate({ ...fields, id: saved.id });
}

export function OutgoingDialog({ saved, onCreated, onClose }: Props) {
  const [url, setUrl] = useState(saved?.url ?? "");
  const [events, setEvents] = useState(saved?.events ?? usualEvents);
  const saving = useMutation({
    async mutationFn(name: string) {
      if (saved) await update(saved, { name, url, events });
      else onCreated(await api.outgoingWebhooks.create.mutate({ name, url, events }));
      onClose();
    },
    onSuccess: refreshOutgoing,
    meta: { inlineError: true },
  });
  const toggle = (type: EventType) =>
    setEvents(events.includes(type) ? events.filter((each) => each !== type) : [...events, type]);
  return (
    <TriggerDialog
      noun="outgoing webhook"
      saved={saved}
      saving={saving}
      onSave={saving.mutate}
      onClose={onClose}
    >
      <Field label="Address">
        <Input
          required
          type="url"
          placeholder="https://"
          value={url}
          onChange={({ target }) => setUrl(target.value)}
        />
      </Field>
      <fieldset>
        <legend className="mb-1 font-medium">Send when</legend>
        {Object.values(eventTypes).map((type) => (
          <Checkbox
            key={type}
            checked={events.includes(type)}
            onChange={() => toggle(type)}
            label={
              <>
                {eventLabels[type]} <code className="ml-1 text-xs text-muted">{type}</code>
              </>
            }
          />
        ))}
      </fieldset>
    </TriggerDialog>
  );
}
