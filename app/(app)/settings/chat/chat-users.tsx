import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { Field, Input, Select } from "@/app/ui/field";
import { FormDialog } from "@/app/ui/form-dialog";
import { capitalize } from "@/app/ui/format";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row } from "@/app/ui/rows";
import { type ChatService, refreshChat } from "./chat";
import { guides } from "./guides";

export function ChatUsers({ service }: { service: ChatService }) {
  const { label, linked, unlinked } = service;
  const [linking, setLinking] = useState<string>();
  const unlink = useMutation(trpc.chat.unlink.mutationOptions({ onSettled: refreshChat }));
  return (
    <div className="pb-1">
      <div className="flex items-center gap-3 px-4 pt-3 pb-2">
        <div className="min-w-0 flex-1">
          <h3 className="font-medium">People</h3>
          <p className="text-xs text-muted">
            {linked.length === 0
              ? "The bot answers only linked people. Write anything in the group to appear here."
              : "The bot answers only linked people, who act with their role on the team."}
          </p>
        </div>
        <Button onClick={() => setLinking("")}>
          <Plus />
          Link by id
        </Button>
      </div>
      {linked.length + unlinked.length > 0 && (
        <ul aria-label={`People in ${label}`} className="*:py-1.5">
          {linked.map(({ user_id, name, member, role }) => (
            <Row
              key={user_id}
              title={
                <>
                  {member}
                  {role ? <Badge>{capitalize(role)}</Badge> : <Badge tone="warning">No such member</Badge>}
                </>
              }
              detail={`${name ?? `${label} user`} · id ${user_id}`}
            >
              <Button
                variant="ghost"
                aria-label={`Unlink ${name ?? user_id}`}
                busy={unlink.isPending && unlink.variables.user_id === user_id}
                onClick={() => unlink.mutate({ service: service.name, user_id })}
              >
                Unlink
              </Button>
            </Row>
          ))}
          {unlinked.map(({ user_id, name, seen_at }) => (
            <Row
              key={user_id}
              title={
                <>
                  {name ?? user_id} <Badge>Not linked</Badge>
                </>
              }
              detail={
                <>
                  {name && `id ${user_id} · `}wrote <RelativeTime at={seen_at} />
                </>
              }
            >
              <Button aria-label={`Link ${name ?? user_id}`} onClick={() => setLinking(user_id)}>
                Link
              </Button>
            </Row>
          ))}
        </ul>
      )}
      {linking !== undefined && (
        <LinkDialog service={service} known={linking} onClose={() => setLinking(undefined)} />
      )}
    </div>
  );
}

function LinkDialog({ service, known, onClose }: { service: ChatService; known: string; onClose(): void }) {
  const members = useQuery(trpc.team.list.queryOptions());
  const [userId, setUserId] = useState(known);
  const [memberId, setMemberId] = useState("");
  const link = useMutation(
    trpc.chat.link.mutationOptions({
      onSuccess: () => refreshChat().then(onClose),
      meta: { inlineError: true },
    }),
  );
  return (
    <FormDialog
      title={`Link a ${service.label} user`}
      description="They can then read and act as that member. Anyone can take any name in a chat, so be sure who it is."
      action="Link"
      saving={link}
      onSubmit={() => link.mutate({ service: service.name, user_id: userId, member_id: memberId })}
      onClose={onClose}
    >
      <Field label="User id" hint={known ? undefined : guides[service.name].userIdHint}>
        <Input
          required
          readOnly={known !== ""}
          value={userId}
          onChange={(event) => setUserId(event.target.value)}
        />
      </Field>
      <Field label="Member" error={members.error?.message}>
        <Select
          options={members.data?.items.map(({ id, name, role }) => [id, `${name} (${role})`])}
          required
          data-autofocus={known ? true : undefined}
          value={memberId}
          onChange={(event) => setMemberId(event.target.value)}
        >
          <option value="">Choose a member</option>
        </Select>
      </Field>
    </FormDialog>
  );
}
