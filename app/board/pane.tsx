import { ArrowUpRight } from "lucide-react";
import { useRef } from "react";
import { cardArguments } from "@/server/flow-runs/card-arguments.ts";
import { asText } from "@/server/text/as-text.ts";
import { counted } from "@/server/text/counted.ts";
import { firstLine, shorten } from "@/server/text/shorten.ts";
import { nameOf } from "../cards/name-of";
import type { WaitState } from "../cards/use-wait";
import { WaitBody } from "../cards/wait-card";
import { useProjectName } from "../client/projects";
import { CardChanges } from "../diff/card-changes";
import { MessageButton } from "../messages/message-dialog";
import { Dot, withDots } from "../ui/dot";
import { isComposing } from "../ui/field";
import { Folded } from "../ui/folded";
import { formatAnyCost } from "../ui/format";
import { Link } from "../ui/link";
import { loadLater } from "../ui/load-later";
import { RelativeTime } from "../ui/relative-time";
import { useSplit } from "./screen-width";
import type { WaitingCard } from "./use-lanes";
import { WorkNotes } from "./work-notes";

const MessageBox = loadLater(async () => (await import("../messages/message-box")).MessageBox);
const CardDiff = loadLater(async () => (await import("../diff/card-diff")).CardDiff);

const LONGEST_ARGUMENT = 2000;

/** The open card. On a wide screen it fills the inbox beside the list, which is its positioned ancestor. */
export function Pane({ flowRun, state }: { flowRun: WaitingCard; state: WaitState }) {
  const { id, title, cost, since, row } = flowRun;
  const split = useSplit();
  const project = useProjectName(flowRun.project_id);
  const spent = formatAnyCost(cost);

  return (
    <div
      data-pane
      className="flex flex-col bg-surface lg:absolute lg:inset-y-0 lg:right-0 lg:left-(--list) lg:border-l"
    >
      <div className="relative min-h-0 flex-1 lg:overflow-y-auto">
        <div
          data-cards={split || undefined}
          className="flex max-w-4xl flex-col gap-3 px-3 py-3.5 lg:px-5 lg:py-4"
        >
          <div className="flex flex-col gap-0.5">
            <div className="flex items-start gap-2">
              <h3 className="min-w-0 flex-1 text-base font-semibold wrap-anywhere lg:text-[17px]/6">
                {title}
              </h3>
              {!split && <MessageButton flowRun={flowRun} />}
            </div>
            <p className="text-xs text-muted tabular-nums wrap-anywhere">
              <Link
                href={`/flow-runs/${id}`}
                data-key="Enter"
                className="link inline-flex items-center gap-0.5 wrap-anywhere touch:-my-3 touch:min-h-11"
              >
                {nameOf(flowRun)}
                <ArrowUpRight className="size-3 shrink-0" />
              </Link>
              {[project, spent].map((fact) => fact && withDots(` · ${fact}`))}
              <Dot />
              <RelativeTime at={since} />
            </p>
            {row.holds_up > 0 && (
              <p className="text-xs font-medium">Holds up {counted(row.holds_up, "other flow run")}</p>
            )}
            <WorkNotes flowRun={flowRun} />
          </div>
          <WaitBody flowRun={flowRun} state={state} together />
          {!flowRun.terminal && <Arguments flowRun={flowRun} />}
          <CardChanges flowRun={flowRun} className="border-t pt-2">
            <CardDiff id={id} folded={!split} />
          </CardChanges>
        </div>
      </div>
      {split && flowRun.message_effect && <Messages flowRun={flowRun} />}
    </div>
  );
}

/** What the flow run was started with, except what the title and the question have said. */
function Arguments({ flowRun: { args, title, needs_you } }: { flowRun: WaitingCard }) {
  const shown = cardArguments(args, needs_you).flatMap(([name, value]) => {
    const text = asText(value).trim();
    const rest = firstLine(text) === title ? text.slice(title.length).trim() : text;
    return rest && !needs_you.question.includes(`\`${rest}\``) ? { name, rest } : [];
  });
  if (shown.length === 0) return null;
  return (
    <Folded short>
      <dl className="grid grid-cols-[fit-content(30%)_minmax(0,1fr)] gap-x-3 gap-y-0.5 text-xs text-muted wrap-anywhere">
        {shown.map(({ name, rest }) => (
          <div key={name} className="contents">
            <dt className="font-medium">{name}</dt>
            <dd className="whitespace-pre-wrap">{shorten(rest, LONGEST_ARGUMENT)}</dd>
          </div>
        ))}
      </dl>
    </Folded>
  );
}

function Messages({ flowRun }: { flowRun: WaitingCard }) {
  const ref = useRef<HTMLDivElement>(null);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the field inside it
    <div
      ref={ref}
      className="flex max-h-1/2 shrink-0 flex-col gap-2 overflow-y-auto border-t px-5 py-2.5 not-has-[form,li]:hidden"
      onKeyDown={(event) => {
        if (event.key === "Escape" && !isComposing(event))
          ref.current?.closest<HTMLElement>("[data-card]")?.focus();
      }}
    >
      <button
        type="button"
        hidden
        data-key="w"
        onClick={() => ref.current?.querySelector("textarea")?.focus()}
      />
      <MessageBox flowRun={flowRun} />
    </div>
  );
}
