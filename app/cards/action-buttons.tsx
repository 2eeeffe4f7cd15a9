import { Fragment, type ReactNode } from "react";
import type { ActionName } from "@/server/engine/actions.ts";
import { actions } from "@/server/engine/actions.ts";
import { effectOf } from "@/server/engine/waits.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { useMe } from "../client/me";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { type FormAction, hasForm } from "./action-draft";
import type { Acting } from "./use-act";
import { hintOf } from "./words";

type Props = { wait: NeedsYou; acting: Acting; openForm: FormAction | null; onOpen(form: FormAction): void };

export function ActionButtons({ wait, acting: { act, busy }, openForm, onOpen }: Props) {
  const { isAdmin } = useMe();
  // The card's question says that only an admin can allow it.
  const mayAllow = isAdmin || wait.detail?.type !== "save";
  const offered = wait.actions.filter((action) => mayAllow || action !== "allow");
  // Where the Orchestrator proposes it, Stop is the usual choice and no last resort.
  const isAside = (action: ActionName) => action === "stop" && wait.cause !== "stop_proposed";
  const hint = mayAllow && hintOf(wait);
  return (
    <>
      {hint && <p className="text-xs text-muted wrap-anywhere">{hint}</p>}
      <div className="flex flex-wrap gap-1.5 max-sm:*:px-2!">
        {offered.map((action) => (
          <Fragment key={action}>
            <Button
              variant={isAside(action) ? "ghost" : "secondary"}
              className={isAside(action) ? "-mr-1 ml-auto hover:text-danger!" : undefined}
              title={`${effectOf(action, wait)} (${actions[action].key.toUpperCase()})`}
              data-key={actions[action].key}
              data-settles={hasForm(action) || action === "stop" ? undefined : ""}
              aria-expanded={hasForm(action) ? action === openForm : undefined}
              busy={busy === action}
              onClick={() => (hasForm(action) ? onOpen(action) : act({ action: { action }, from: action }))}
            >
              {actions[action].label}
            </Button>
            {action === "allow" && wait.cause === "permission" && (
              <Button
                busy={busy === "for_flow_run"}
                onClick={() => act({ action: { action, for_flow_run: true }, from: "for_flow_run" })}
              >
                Allow for this flow run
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
