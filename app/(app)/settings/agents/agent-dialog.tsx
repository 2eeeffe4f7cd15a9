import { useMutation } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { type Agent, showReport } from "@/app/first-run/agents-report";
import { Field, Input, verbatim } from "@/app/ui/field";
import { FormDialog } from "@/app/ui/form-dialog";

const listIn = (text: string) => text.split(/[\s,]+/).filter(Boolean);

/** Adds one's own ACP command, or changes an agent. */
export function AgentDialog({ agent, onClose }: { agent?: Agent; onClose(): void }) {
  const save = useMutation(
    trpc.agents.save.mutationOptions({
      meta: { inlineError: true },
      onSuccess(report) {
        showReport(report, "Saved");
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title={agent ? `Edit ${agent.label}` : "Add your own agent"}
      description="It runs in the sandbox, with a home folder of its own. This is saved to config.yaml."
      action={agent ? "Save" : "Add agent"}
      saving={save}
      onClose={onClose}
      onSubmit={(field) =>
        save.mutate({
          name: agent?.name ?? field("name"),
          command: field("command") || undefined,
          env: listIn(field("env")),
          hosts: listIn(field("hosts")),
          new: !agent,
        })
      }
    >
      {!agent && (
        <Field label="Name" hint="Flows choose the agent by this name.">
          <Input name="name" required maxLength={64} placeholder="my-agent" {...verbatim} />
        </Field>
      )}
      {agent?.kind !== "installed" && (
        <Field
          label="Command"
          hint={`A program that speaks ACP on standard input and output. Quote words with spaces. ${agent ? "Leave it empty to keep the current one." : "No shell runs it."}`}
        >
          <Input
            name="command"
            required={!agent}
            placeholder={agent ? "Unchanged" : "my-agent --acp"}
            className="font-mono"
            {...verbatim}
          />
        </Field>
      )}
      <Field
        label="Key variables"
        hint="Names of the server’s variables, such as OPENAI_API_KEY. Other keys are withheld."
      >
        <Input name="env" defaultValue={agent?.grants.env.join(", ")} {...verbatim} />
      </Field>
      <Field label="Hosts" hint="Optional. If it needs another host, a card asks you.">
        <Input name="hosts" defaultValue={agent?.grants.hosts.join(", ")} {...verbatim} />
      </Field>
    </FormDialog>
  );
}
