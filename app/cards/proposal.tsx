import clsx from "clsx";
import { LoaderCircle, Sparkles } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import type { Action } from "@/server/engine/actions.ts";
import { describeAction } from "@/server/engine/actions.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { oneLine } from "@/server/text/shorten.ts";
import { Button } from "../ui/button";
import { Folded } from "../ui/folded";
import { Markdown } from "../ui/markdown";
import { draftOf, formFieldsOf } from "./action-draft";
import type { Acting } from "./use-act";

const QUOTED_LENGTH = 48;

type Proposed = NonNullable<NeedsYou["proposal"]>;

/** A proposal carries its action's own fields, and null for some that the action lacks. */
const actionOf = ({ run_id, text, ...action }: Proposed) => action as Action;
const inBrief = (action: Action) => describeAction(action, (text) => `“${oneLine(text, QUOTED_LENGTH)}”`);

type Props = {
  wait: NeedsYou;
  acting: Acting | null;
  /** The reader asked for another proposal, so the next one is no surprise. */
  expected: boolean;
  onRead(): void;
  onEdit(action: Action): void;
};

export function Proposal({ wait, acting, expected, onRead, onEdit }: Props) {
  const { proposal, proposing, proposal_error } = wait;
  const [read, setRead] = useState(proposal);
  const isNew = proposal !== null && proposal.run_id !== read?.run_id;
  const before = isNew && read && !expected ? actionOf(read) : null;
  useEffect(() => {
    if (!isNew || before) return;
    setRead(proposal);
    onRead();
  });
  const nothingCame = useEffectEvent(onRead);
  useEffect(() => {
    if (proposal_error) nothingCame();
  }, [proposal_error]);

  return (
    <>
      {proposal && (
        <ProposalBox
          proposal={proposal}
          before={before}
          acting={acting}
          onRead={() => setRead(proposal)}
          onEdit={onEdit}
        />
      )}
      {proposing && (
        <p role="status" className="flex items-center gap-1.5 text-xs text-muted">
          <LoaderCircle className="size-3.5 motion-safe:animate-spin" />
          The Proposer has been asked for {proposal ? "another" : "a"} proposal…
        </p>
      )}
      {proposal_error && !proposing && (
        <p
          role="status"
          className="line-clamp-6 rounded-md bg-warning-soft px-2.5 py-1.5 text-xs text-warning wrap-anywhere"
        >
          {proposal ? "No new proposal" : "No proposal"}
          {wait.question.endsWith(proposal_error) ? ", for the same reason." : `: ${proposal_error}`}
        </p>
      )}
    </>
  );
}

type BoxProps = Pick<Props, "acting" | "onRead" | "onEdit"> & { proposal: Proposed; before: Action | null };

function ProposalBox({ proposal, before, acting, onRead, onEdit }: BoxProps) {
  const action = actionOf(proposal);
  const texts = formFieldsOf(action.action).flatMap(
    ([name, { type }]) => (type === "text" && draftOf(action)[name]) || [],
  );
  const cutShort = texts.filter((text) => oneLine(text, QUOTED_LENGTH) !== text.trim());
  return (
    <div
      className={clsx(
        "flex flex-col gap-2 rounded-md border p-2.5",
        before ? "border-warning/50 bg-warning-soft" : "border-accent-line bg-accent-soft",
      )}
    >
      <div className="flex gap-2">
        <Sparkles
          role="img"
          aria-hidden={false}
          aria-label="Proposal"
          className={clsx("mt-[3px] size-3.5 shrink-0", before ? "text-warning" : "text-accent")}
        />
        <div className="flex min-w-0 flex-1 flex-col gap-1.5">
          {before && (
            <p role="alert" className="font-medium text-warning wrap-anywhere">
              This proposal has changed. It was to {inBrief(before)}.
            </p>
          )}
          <Folded>
            <Markdown>{proposal.text}</Markdown>
          </Folded>
          {/* Never folded, since Take sends all of it. */}
          {cutShort.length > 0 && (
            <blockquote className="whitespace-pre-wrap border-l-2 border-accent-line pl-2.5 wrap-anywhere">
              {cutShort.join("\n\n")}
            </blockquote>
          )}
        </div>
      </div>
      {acting ? (
        <div className="flex items-center gap-1.5">
          <Button
            key={proposal.run_id}
            variant="accent"
            data-key="t"
            data-settles
            className="min-w-0 shrink! wrap-anywhere max-md:grow"
            disabled={before !== null}
            busy={acting.busy === "take"}
            onClick={() => acting.act({ action, proposal: proposal.run_id, from: "take" })}
          >
            Take: {inBrief(action)}
          </Button>
          {before && <Button onClick={onRead}>I have read it</Button>}
          {!before && formFieldsOf(action.action).length > 0 && (
            <Button variant="ghost" data-key="e" onClick={() => onEdit(action)}>
              Edit
            </Button>
          )}
        </div>
      ) : (
        <p className="font-medium wrap-anywhere">Proposed: {inBrief(action)}</p>
      )}
    </div>
  );
}
