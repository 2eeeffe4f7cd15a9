import { useMutation } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { InlineError } from "@/app/ui/field";
import { toast } from "@/app/ui/toast";
import { Callback } from "./callback";
import type { ChatService } from "./chat";
import { ChatUsers } from "./chat-users";
import { guides } from "./guides";
import { SetupDialog } from "./setup-dialog";

export function ServiceCard({ service }: { service: ChatService }) {
  const { name, label, values, problem } = service;
  const { about, fields } = guides[name];
  const [editing, setEditing] = useState(false);
  const test = useMutation(
    trpc.chat.test.mutationOptions({
      onSuccess: () => toast(`Sent a test message to ${label}`),
      meta: { inlineError: true },
    }),
  );
  const group = fields.find(({ secret }) => !secret);
  return (
    <section aria-label={label} className="card divide-y">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-3">
        <div className="min-w-0 flex-1 basis-40">
          <div className="flex items-center gap-2">
            <h2 className="font-semibold">{label}</h2>
            {values && <Badge tone={problem ? "danger" : "success"}>{problem ? "Failing" : "On"}</Badge>}
          </div>
          <p className="text-xs text-muted wrap-anywhere">
            {values && group ? `${group.label} ${values[group.key]}` : about}
          </p>
          <InlineError>{test.error?.message ?? problem}</InlineError>
        </div>
        <div className="flex gap-2">
          {values && (
            <Button busy={test.isPending} onClick={() => test.mutate({ service: name })}>
              <Send />
              Send a test
            </Button>
          )}
          <Button aria-label={`${values ? "Edit" : "Set up"} ${label}`} onClick={() => setEditing(true)}>
            {values ? "Edit" : "Set up"}
          </Button>
        </div>
      </div>
      {values && <Callback service={service} />}
      {values && <ChatUsers service={service} />}
      {editing && (
        <SetupDialog
          service={service}
          onClose={() => {
            setEditing(false);
            test.reset();
          }}
        />
      )}
    </section>
  );
}
