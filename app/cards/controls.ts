import { type Action, type ActionName, actions } from "@/server/engine/actions.ts";
import { describeRules } from "@/server/engine/permission.ts";
import type { PrimaryButton } from "@/server/engine/primary-button.ts";
import { rulesIn } from "@/server/engine/state.ts";
import { effectOf, labelOf } from "@/server/engine/waits.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { spellOut } from "@/server/text/spell-out.ts";
import { formFieldsOf, opensForm } from "./action-draft";
import type { WaitState } from "./use-wait";

/** Something that a card offers, as a button or in its menu. */
export type Control = {
  label: string;
  /** What it will do. */
  hint?: string;
  key?: string;
  /** It belongs in the menu. */
  rare?: boolean;
  /** It acts at once, so its key only selects it. */
  settles?: boolean;
  /** The form that it opens. */
  form?: ActionName;
  /** Its name in `acting.busy`. */
  from?: string;
  press(): void;
};

const rarelyNeeded: ActionName[] = ["propose", "go_to"];

/** All that a wait takes besides its primary button and its options. */
export function controlsOf(
  wait: NeedsYou,
  primary: PrimaryButton | null,
  state: WaitState,
  isAdmin: boolean,
): Control[] {
  const send = (action: Action, from: string) => ({
    from,
    // Stop asks first.
    settles: action.action !== "stop",
    press: () => void state.acting.act({ action, from }),
  });
  const open = (form: ActionName, at?: string) => ({ form, press: () => state.open(form, {}, at) });

  function ownButton(name: ActionName): Control[] {
    const named = { label: labelOf(name, wait), hint: effectOf(name, wait), key: actions[name].key };
    if (name === "answer" && wait.strict) return [{ ...named, label: "Add a remark", ...open(name, "note") }];
    const isPrimary =
      primary?.name === name && opensForm(name) === !primary.action && !differsFromPlain(primary);
    if (isPrimary) return [];
    // The primary button already does the usual thing, and this one does it with other values.
    const rare = rarelyNeeded.includes(name) || (primary?.name === name && name !== "answer");
    return [{ ...named, rare, ...(opensForm(name) ? open(name) : send({ action: name } as Action, name)) }];
  }

  function withText(name: ActionName): Control[] {
    const [[, field] = []] = opensForm(name) ? [] : formFieldsOf(name);
    if (!field) return [];
    return [
      { label: `${labelOf(name, wait)} with a ${field.label.toLowerCase()}`, rare: true, ...open(name) },
    ];
  }

  function widerAllows(): Control[] {
    const request = wait.detail?.type === "permission" ? wait.detail.request : undefined;
    const rules = isAdmin && rulesIn(wait.detail);
    const forFlowRun = request &&
      !request.hosts && {
        label: "Allow for this flow run",
        hint: spellOut(`Covers ${request.scope_label}`),
        rare: true,
        ...send({ action: "allow", for_flow_run: true }, "for_flow_run"),
      };
    const always = rules && {
      label: "Allow always",
      hint: spellOut(`Covers ${describeRules(rules)}, in this project`),
      rare: true,
      ...send({ action: "allow", always: true }, "always"),
    };
    return [forFlowRun, always].filter((control) => typeof control === "object");
  }

  return wait.actions
    .filter((name) => name !== "allow" || mayAllow(wait, isAdmin))
    .flatMap((name) => [...ownButton(name), ...withText(name), ...(name === "allow" ? widerAllows() : [])]);
}

/** The card's question says that only an admin can allow a save. */
export const mayAllow = ({ detail }: NeedsYou, isAdmin: boolean) => isAdmin || detail?.type !== "save";

/** A proposal may add a reason or a wider scope, and then the action without them needs a control too. */
function differsFromPlain({ name, action = { action: name } as Action }: PrimaryButton): boolean {
  const values: Record<string, unknown> = action;
  return Object.keys(actions[name].fields).some((field) => values[field]);
}
