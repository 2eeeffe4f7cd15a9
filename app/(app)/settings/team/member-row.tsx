"use client";

import { useMutation } from "@tanstack/react-query";
import { type Outputs, trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { memberRoles, type Role, roleOptions, roleSummaries, withArticle } from "@/app/client/roles";
import { Avatar } from "@/app/ui/avatar";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { Select } from "@/app/ui/field";
import { capitalize } from "@/app/ui/format";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row } from "@/app/ui/rows";
import { LoopbackWarning, SecretDialog } from "../secret-dialog";
import { refreshTeam } from "./refresh-team";

type Props = { member: Outputs["team"]["list"]["items"][number] };

export function MemberRow({ member }: Props) {
  const { me, isAdmin } = useMe();
  const isMe = member.id === me?.id;
  const editable = isAdmin && !member.permanent;
  return (
    <Row
      icon={<Avatar name={member.name} />}
      title={
        <>
          {member.name} {isMe && <Badge>You</Badge>}
        </>
      }
      detail={
        <>
          Joined <RelativeTime at={member.joined_at} />
        </>
      }
    >
      {editable && !isMe && <ResetButton member={member} />}
      {editable && !isMe && <RemoveButton member={member} />}
      {editable ? (
        <RoleSelect member={member} isMe={isMe} />
      ) : (
        <span className="text-muted md:ml-1 md:w-28 md:pl-2.75">{capitalize(member.role)}</span>
      )}
    </Row>
  );
}

function RoleSelect({ member: { id, name, role }, isMe }: Props & { isMe: boolean }) {
  const change = useMutation(trpc.team.changeRole.mutationOptions({ onSettled: refreshTeam }));

  async function pick(picked: Role) {
    const asRole = withArticle(picked);
    const question = isMe
      ? {
          title: "Give up your admin role?",
          description: "Only another admin can give it back.",
          action: `Become ${asRole}`,
        }
      : { title: `Make ${name} ${asRole}?`, description: roleSummaries[picked], action: `Make ${asRole}` };
    if (await confirm(question)) change.mutate({ id, role: picked });
  }

  return (
    <Select
      options={roleOptions(memberRoles)}
      aria-label={`Role of ${name}`}
      className="ml-1 w-28"
      value={change.isPending ? change.variables.role : role}
      onChange={(event) => pick(event.target.value as Role)}
    />
  );
}

function RemoveButton({ member: { id, name } }: Props) {
  const remove = useMutation(trpc.team.remove.mutationOptions({ onSettled: refreshTeam }));
  const question = {
    title: `Remove ${name}?`,
    description: "Their sign-ins and API tokens end at once. History keeps their name.",
    action: "Remove",
    danger: true,
  };
  return (
    <Button
      variant="ghost"
      className="max-md:px-1.5!"
      aria-label={`Remove ${name}`}
      busy={remove.isPending}
      onClick={async () => (await confirm(question)) && remove.mutate({ id })}
    >
      Remove
    </Button>
  );
}

function ResetButton({ member: { id, name } }: Props) {
  const reset = useMutation(trpc.team.resetSignIn.mutationOptions({ onSettled: refreshTeam }));
  const question = {
    title: `Reset the sign-in of ${name}?`,
    description:
      "Their password and API tokens stop working, and their browsers are signed out. You get a link to pass on to them.",
    action: "Reset sign-in",
    danger: true,
  };
  return (
    <>
      <Button
        variant="ghost"
        className="max-md:px-1.5!"
        aria-label={`Reset sign-in: ${name}`}
        busy={reset.isPending}
        onClick={async () => (await confirm(question)) && reset.mutate({ id })}
      >
        Reset sign-in
      </Button>
      {reset.data && (
        <SecretDialog
          title={`Send this link to ${name}`}
          description="It signs them in once, within 24 hours, so that they can choose a new password."
          secret={reset.data.url}
          onClose={reset.reset}
        >
          <LoopbackWarning link={reset.data} />
        </SecretDialog>
      )}
    </>
  );
}
