import { useMutation } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { type Report, showReport } from "@/app/first-run/agents-report";
import { Advice } from "@/app/ui/advice";
import { confirm } from "@/app/ui/confirm";
import { Field, Input, Select } from "@/app/ui/field";

type Props = Pick<Report, "agents" | "roles"> & { settings: NonNullable<Report["settings"]> };

const hints = {
  default_agent: "Runs each step whose flow names no agent.",
  orchestrator: "Picks the next step where a flow leaves that open.",
  proposer: "Suggests what to do about a card.",
};

const withoutSandbox = {
  title: "Turn the sandbox off?",
  description:
    "Agents and commands could then read this server’s database and secrets, and answer their own cards.",
  action: "Turn off",
  danger: true,
};

export function Choices({ agents, roles, settings }: Props) {
  const change = useMutation(
    trpc.agents.change.mutationOptions({ onSuccess: (report) => showReport(report, "Saved") }),
  );
  const shown = { ...settings, ...(change.isPending && change.variables) };

  function saveConcurrency(input: HTMLInputElement) {
    const concurrency = input.valueAsNumber;
    if (input.reportValidity() && concurrency !== shown.concurrency) change.mutate({ concurrency });
  }

  return (
    <div className="card grid gap-x-4 gap-y-5 p-4 lg:grid-cols-3">
      {roles.map(({ role, name: label, found, problem }) => {
        const chosen = shown[role] ?? "";
        const runsSteps = role === "default_agent";
        const fitting = agents.filter((agent) => agent.found && !(runsSteps && agent.kind === "model"));
        return (
          <Field key={role} label={label} hint={hints[role]} error={problem && <Advice text={problem} />}>
            <Select value={chosen} onChange={({ target }) => change.mutate({ [role]: target.value || null })}>
              <option value="">
                {runsSteps ? "Automatic" : "The default agent"}
                {settings[role] ? "" : ` (${found})`}
              </option>
              {fitting.map(({ name, label }) => (
                <option key={name} value={name}>
                  {label}
                </option>
              ))}
              {chosen && !fitting.some(({ name }) => name === chosen) && <option>{chosen}</option>}
            </Select>
          </Field>
        );
      })}
      <Field label="Runs at once" hint="Of agents and commands. One that waits for a person does not count.">
        <Input
          type="number"
          inputMode="numeric"
          required
          min={1}
          max={1000}
          defaultValue={settings.concurrency}
          onBlur={({ currentTarget }) => currentTarget.validity.valid && saveConcurrency(currentTarget)}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && saveConcurrency(currentTarget)}
        />
      </Field>
      <Field label="Sandbox" hint="Hides the database, settings and secrets from agents and commands.">
        <Select
          value={shown.sandbox}
          onChange={async ({ target }) => {
            const sandbox = target.value === "off" ? "off" : "required";
            if (sandbox === "required" || (await confirm(withoutSandbox))) change.mutate({ sandbox });
          }}
        >
          <option value="required">Required</option>
          <option value="off">Off</option>
        </Select>
      </Field>
    </div>
  );
}
