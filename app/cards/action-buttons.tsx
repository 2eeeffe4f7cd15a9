import { Fragment, type ReactNode } from "react";
import type { Action, ActionName } from "@/server/engine/actions.ts";
import { actions } from "@/server/engine/actions.ts";
import { describeRules } from "@/server/engine/permission.ts";
import { rulesIn } from "@/server/engine/state.ts";
import { effectOf } from "@/server/engine/waits.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { useMe } from "../client/me";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ExactText } from "../ui/exact-text";
import { formFieldsOf, opensForm } from "./action-draft";
import type { Acting } from "./use-act";
import { hintOf } from "./words";

type Props = { wait: NeedsYou; acting: Acting; openForm: ActionName | null; onOpen(form: ActionName): void };

export function ActionButtons({ wait, acting: { act, busy }, openForm, onOpen }: Props) {
  const { isAdmin } = useMe();
  // The card's question says that only an admin can allow it.
  const mayAllow = isAdmin || wait.detail?.type !== "save";
  const offered = wait.actions.filter((action) => mayAllow || action !== "allow");
  // Where the Orchestrator proposes it, Stop is the usual choice and no last resort.
  const isAside = (action: ActionName) => action === "stop" && wait.cause !== "stop_proposed";
  const hint = mayAllow && hintOf(wait);
  const rules = isAdmin && rulesIn(wait.detail);
  return (
    <>
      {hint && (
        <p className="text-xs text-muted wrap-anywhere">
          {hint}
          {rules && <ExactText>{` “Always” covers ${describeRules(rules)}, in this project.`}</ExactText>}
        </p>
      )}
      <div className="flex flex-wrap gap-1.5 max-sm:*:px-2!">
        {offered.map((action) => (
          <Fragment key={action}>
            <Button
              variant={isAside(action) ? "ghost" : "secondary"}
              className={isAside(action) ? "-mr-1 ml-auto hover:text-danger!" : undefined}
              title={`${effectOf(action, wait)} (${actions[action].key.toUpperCase()})`}
              data-key={actions[action].key}
              data-settles={opensForm(action) || action === "stop" ? undefined : ""}
              aria-expanded={opensForm(action) ? action === openForm : undefined}
              busy={busy === action}
              onClick={() =>
                opensForm(action) ? onOpen(action) : act({ action: { action } as Action, from: action })
              }
            >
              {actions[action].label}
            </Button>
            {!opensForm(action) &&
              formFieldsOf(action)
                .slice(0, 1)
                .map(([name, { label }]) => (
                  <Button
                    key={name}
                    variant="ghost"
                    aria-expanded={action === openForm}
                    onClick={() => onOpen(action)}
                  >
                    {actions[action].label} with a {label.toLowerCase()}
                  </Button>
                ))}
            {action === "allow" && wait.detail?.type === "permission" && !wait.detail.request.hosts && (
              <Button
                busy={busy === "for_flow_run"}
                onClick={() => act({ action: { action, for_flow_run: true }, from: "for_flow_run" })}
              >
                Allow for this flow run
              </Button>
            )}
            {action === "allow" && rules && (
              <Button
                busy={busy === "always"}
                onClick={() => act({ action: { action, always: true }, from: "always" })}
              >
                Allow always
              </Button>
            )}
          </Fragment>
        ))}
      </div>
    </>
  );
}

type OptionsProps = { options: string[]; acting: Acting | null; children?: ReactNode };

/** Each option answers in one tap. Without `acting` they are only listed. */
export function OptionButtons({ options, acting, children }: OptionsProps) {
  return (
    <fieldset aria-label="Options" className="flex min-w-0 flex-wrap gap-1.5">
      {[...new Set(options)].map((answer, index) =>
        acting ? (
          <Button
            key={answer}
            title="Gives this as the answer"
            data-key={index + 1}
            data-settles
            className="border-accent-line! bg-accent-soft! text-left text-accent wrap-anywhere hover:border-accent!"
            busy={acting.busy === `option ${index}`}
            onClick={() => acting.act({ action: { action: "answer", answer }, from: `option ${index}` })}
          >
            {answer}
          </Button>
        ) : (
          <Badge key={answer} className="max-w-full whitespace-normal! wrap-anywhere">
            {answer}
          </Badge>
        ),
      )}
      {children}
    </fieldset>
  );
}
