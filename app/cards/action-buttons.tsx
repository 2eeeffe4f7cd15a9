import type { ReactNode } from "react";
import { actions } from "@/server/engine/actions.ts";
import { describeRules } from "@/server/engine/permission.ts";
import { type PrimaryButton, primaryButtonOf } from "@/server/engine/primary-button.ts";
import { rulesIn } from "@/server/engine/state.ts";
import { causes } from "@/server/engine/waits.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { useMe } from "../client/me";
import { Badge } from "../ui/badge";
import { Button, type ButtonProps } from "../ui/button";
import { ExactText } from "../ui/exact-text";
import { Menu } from "../ui/menu";
import { type Control, controlsOf, mayAllow } from "./controls";
import { pressPrimary } from "./press-primary";
import type { Acting } from "./use-act";
import { useClaims } from "./use-claims";
import type { WaitState } from "./use-wait";
import type { Waiting } from "./waiting";

type Props = {
  flowRun: Waiting;
  state: WaitState;
  /** The proposal has changed, and may not be taken until it is read. */
  unread: boolean;
};

/** The primary button and what it will do, the other usual choices, and a menu with the rest. */
export function ActionButtons({ flowRun, state, unread }: Props) {
  const wait = flowRun.needs_you;
  const { acting, draft } = state;
  const { isAdmin } = useMe();
  const claims = useClaims(flowRun);
  const primary = mayAllow(wait, isAdmin) ? primaryButtonOf(wait) : null;
  const controls = controlsOf(wait, primary, state, isAdmin);
  const rare = controls.filter(({ rare }) => rare);
  const { hint } = causes[wait.cause];
  const stop = controls.find(({ from, rare }) => from === "stop" && !rare);
  const options = wait.actions.includes("answer") ? [...new Set(wait.options)] : [];

  const button = ({ label, key, settles, form, from, press }: Control, look?: ButtonProps) => (
    <Button
      key={label}
      data-key={key}
      data-settles={settles || undefined}
      aria-expanded={form && form === draft?.form}
      busy={acting.busy === from}
      onClick={press}
      {...look}
    >
      {label}
    </Button>
  );
  const asItem = ({ label, hint, key, press }: Control) => ({
    label,
    hint,
    shortcut: key?.toUpperCase(),
    onSelect: press,
  });

  // An open form has the button that sends it.
  const isFormFor = primary?.action && !primary.proposal && !primary.option && draft?.form === primary.name;
  const main = primary && !isFormFor && (
    <Button
      key={`primary ${primary.proposal}`}
      variant={draft?.form && !primary.option ? "secondary" : "accent"}
      data-key={keysOf(primary, controls, options)}
      data-settles={(primary.action && (primary.proposal || primary.name !== "stop")) || undefined}
      aria-expanded={primary.action ? undefined : primary.name === draft?.form}
      className="min-w-0 shrink! wrap-anywhere max-md:grow md:px-3.5"
      disabled={unread}
      busy={acting.busy === "primary"}
      onClick={() => pressPrimary(primary, state)}
    >
      {primary.label}
    </Button>
  );

  return (
    <div className="flex flex-col gap-1">
      {hint && <p className="mb-1.5 text-muted">{hint}</p>}
      <div className="flex flex-wrap gap-1.5 md:*:min-h-8">
        {main}
        {options.map(
          (option, index) =>
            (option !== primary?.option || !isPlain(primary)) && (
              <OptionButton key={option} {...{ option, index, acting }} />
            ),
        )}
        {controls
          .filter((control) => !control.rare && control !== stop)
          .map((control) =>
            button(control, wait.strict && control.form === "answer" ? { variant: "ghost" } : {}),
          )}
        {/* A key shows its control here, since it only selects one that settles. */}
        {[...rare, ...claims]
          .filter(({ key }) => key)
          .map((control) => button(control, { className: "not-data-selected:hidden" }))}
      </div>
      <div className="flex items-center gap-2">
        <p className="min-w-0 flex-1 text-xs text-muted wrap-anywhere">
          {!draft?.form && primary && <ExactText>{explain(wait, primary)}</ExactText>}
        </p>
        <div className="-mr-1 flex shrink-0">
          {stop && button(stop, { variant: "ghost", className: "hover:text-danger!" })}
          <Menu
            label="More actions"
            data-key="i"
            busy={rare.some(({ from }) => from === acting.busy)}
            groups={[{ items: rare.map(asItem) }, { items: claims.map(asItem) }]}
          />
        </div>
      </div>
    </div>
  );
}

/** Whether the primary button is its option and nothing more. With a proposed remark, the option keeps its own. */
const isPlain = ({ action }: PrimaryButton) => !(action?.action === "answer" && action.note);

/** T for a proposal, an option's number, and the action's own key unless another control has it. */
function keysOf(primary: PrimaryButton, controls: Control[], options: string[]): string {
  const own = actions[primary.name].key;
  const number = primary.option !== undefined && isPlain(primary) && options.indexOf(primary.option) + 1;
  return [primary.proposal && "t", number, !controls.some(({ key }) => key === own) && own]
    .filter(Boolean)
    .join(" ");
}

/** A finger cannot hover, so the card spells out what its primary button does. */
function explain(wait: NeedsYou, { effect, action, proposal }: PrimaryButton): string {
  const request = wait.detail?.type === "permission" ? wait.detail.request : undefined;
  const allowing = action?.action === "allow" ? action : undefined;
  if (request && allowing?.always)
    return `Take covers ${describeRules(rulesIn(wait.detail) ?? [])}, in this project.`;
  if (request && allowing?.for_flow_run)
    return `Take covers ${request.scope_label}, until this flow run ends.`;
  if (request?.hosts)
    return "The sandbox refused this, and the step failed. Allow runs it again; Deny lets the failure stand.";
  return proposal
    ? `Accepts the proposal: ${effect.charAt(0).toLowerCase()}${effect.slice(1)}.`
    : `${effect}.`;
}

function OptionButton({ option: answer, index, acting }: { option: string; index: number; acting: Acting }) {
  return (
    <Button
      data-key={index + 1}
      data-settles
      className="text-left wrap-anywhere"
      busy={acting.busy === `option ${index}`}
      onClick={() => acting.act({ action: { action: "answer", answer }, from: `option ${index}` })}
    >
      {answer}
    </Button>
  );
}

type OptionsProps = { options: string[]; acting: Acting | null; children?: ReactNode };

/** Each option answers in one tap. Without `acting` they are only listed. */
export function OptionButtons({ options, acting, children }: OptionsProps) {
  return (
    <fieldset aria-label="Options" className="flex min-w-0 flex-wrap gap-1.5">
      {[...new Set(options)].map((option, index) =>
        acting ? (
          <OptionButton key={option} {...{ option, index, acting }} />
        ) : (
          <Badge key={option} className="max-w-full whitespace-normal! wrap-anywhere">
            {option}
          </Badge>
        ),
      )}
      {children}
    </fieldset>
  );
}
