import clsx from "clsx";
import { primaryButtonOf } from "@/server/engine/primary-button.ts";
import { causes } from "@/server/engine/waits.ts";
import { counted } from "@/server/text/counted.ts";
import { Owner } from "../cards/owner";
import { pressPrimary } from "../cards/press-primary";
import { useTapGuard } from "../cards/use-tap-guard";
import type { WaitState } from "../cards/use-wait";
import { useMe } from "../client/me";
import { useProjectName } from "../client/projects";
import { Button } from "../ui/button";
import { Dot, withDots } from "../ui/dot";
import { InlineError } from "../ui/field";
import { RelativeTime } from "../ui/relative-time";
import type { WaitingCard } from "./use-lanes";

type Props = { flowRun: WaitingCard; open: boolean; state: WaitState; onOpen(): void };

/** The work's title, why it waits, and one button. On a narrow screen the open card takes its place. */
export function InboxRow({ flowRun, open, state, onOpen }: Props) {
  const { id, title, since, row, needs_you: wait } = flowRun;
  const { canAct } = useMe();
  const place = useProjectName(flowRun.project_id) ?? flowRun.terminal?.machine;
  const ref = useTapGuard<HTMLDivElement>(`${wait.proposal?.run_id} ${open}`);
  // The button would take these along, and the row does not show them.
  const hasDraft = Boolean(
    state.draft?.form ||
      Object.values(state.draft?.fields ?? {}).some(Boolean) ||
      state.attaching.ids ||
      state.alsoFor.length,
  );
  const direct = canAct && row.whole && !hasDraft ? primaryButtonOf(wait) : null;
  const asked = wait.detail?.type === "permission" ? wait.detail.request.command : undefined;
  const command = asked && row.why.endsWith(asked) ? asked : null;

  return (
    <div
      ref={ref}
      className={clsx(
        "relative grid content-start grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1 px-3 py-2",
        "-outline-offset-2 outline-accent group-focus-visible/card:outline-2",
        open ? "bg-accent-soft max-lg:group-has-data-pane/card:hidden" : "hover:bg-ink/3",
      )}
    >
      <span
        className={clsx(
          "row-span-3 mt-[7px] size-1.5 rounded-full",
          causes[wait.cause].trouble ? "bg-danger" : "bg-accent",
        )}
      />
      <div className="flex flex-wrap items-baseline gap-x-2">
        <h3 className="min-w-0 flex-1 basis-24 font-medium">
          <button
            type="button"
            aria-expanded={open}
            onClick={onOpen}
            className="block max-w-full text-left after:absolute after:inset-0 touch:-my-3 touch:min-w-11 touch:py-3"
          >
            <span className="line-clamp-2 wrap-anywhere lg:line-clamp-1">{title}</span>
          </button>
        </h3>
        <Owner wait={wait} brief />
        <p className="flex flex-wrap gap-x-1 text-xs text-muted tabular-nums">
          {place && <span className="max-w-20 truncate">{place}</span>}{" "}
          <span>
            #{id} · <RelativeTime bare at={since} />
          </span>
        </p>
      </div>
      <div className="flex min-h-7 flex-wrap items-center gap-x-3">
        <p
          className={clsx(
            "min-w-0 flex-1 basis-24 text-xs text-balance text-muted wrap-anywhere",
            !direct && "line-clamp-2",
          )}
        >
          {row.holds_up > 0 && (
            <span className="font-medium text-ink">
              Holds up {counted(row.holds_up, "flow run")}
              <Dot />
            </span>
          )}
          {hasDraft && !open && (
            <span className="font-medium text-ink">
              Draft
              <Dot />
            </span>
          )}
          {command ? row.why.slice(0, -command.length) : withDots(row.why)}
          {command && <code className="text-ink">{command}</code>}
        </p>
        {!open && canAct && (
          <Button
            className={clsx("relative text-xs!", direct && "text-accent")}
            busy={state.acting.busy !== null}
            onClick={() => {
              if (!direct?.action) onOpen();
              if (direct) pressPrimary(direct, state);
            }}
          >
            {/* Without the other options beside it, an option must say that it is an answer. */}
            {direct?.option && !direct.proposal && "Answer: "}
            {direct?.label ?? "Review"}
          </Button>
        )}
      </div>
      {!open && <InlineError>{state.error}</InlineError>}
    </div>
  );
}
