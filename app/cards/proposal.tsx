import clsx from "clsx";
import { LoaderCircle, Sparkles } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import type { Action } from "@/server/engine/actions.ts";
import { actionIn, inBrief, QUOTED_LENGTH } from "@/server/engine/primary-button.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { oneLine } from "@/server/text/shorten.ts";
import { Button } from "../ui/button";
import { Folded } from "../ui/folded";
import { Markdown } from "../ui/markdown";
import { draftOf, formFieldsOf } from "./action-draft";
import { holdKeys } from "./card-keys";

/**
 * What the proposal was, if it has changed under the reader. One that they are `expecting` is no surprise, and
 * `onCame` says that the wait for it is over.
 */
export function useProposalChange(
  { proposal, proposal_error }: NeedsYou,
  expecting: boolean,
  onCame: () => void,
) {
  const [read, setRead] = useState(proposal);
  const isNew = proposal !== null && proposal.run_id !== read?.run_id;
  const before = isNew && read && !expecting ? actionIn(read) : null;
  useEffect(() => {
    if (!isNew || before) return;
    // It has arrived under the keys.
    holdKeys("proposal");
    setRead(proposal);
    onCame();
  });
  const nothingCame = useEffectEvent(onCame);
  useEffect(() => {
    if (proposal_error) nothingCame();
  }, [proposal_error]);
  return { before, markRead: () => setRead(proposal) };
}

type Props = ReturnType<typeof useProposalChange> & {
  wait: NeedsYou;
  /** Left out for a viewer. */
  onEdit?(action: Action): void;
};

/** Why the Proposer suggests what the primary button does, or why there is no proposal. */
export function Proposal(props: Props) {
  const { proposal, proposing, proposal_error, question } = props.wait;
  return (
    <>
      {proposal && <ProposalBox {...props} proposal={proposal} />}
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
          {question.endsWith(proposal_error) ? ", for the same reason." : `: ${proposal_error}`}
        </p>
      )}
    </>
  );
}

function ProposalBox({
  wait,
  proposal,
  before,
  markRead,
  onEdit,
}: Props & { proposal: NonNullable<NeedsYou["proposal"]> }) {
  const action = actionIn(proposal);
  const texts = formFieldsOf(action.action).flatMap(
    ([name, { type }]) => (type === "text" && draftOf(action)[name]) || [],
  );
  const cutShort = texts.filter((text) => oneLine(text, QUOTED_LENGTH) !== text.trim());
  // The other options are a tap away, so a bare option needs no editing.
  const isEditable =
    formFieldsOf(action.action).length > 0 && !(wait.strict && action.action === "answer" && !action.note);
  return (
    <div
      className={clsx(
        "flex items-start gap-2 rounded-md px-2.5 py-2",
        before ? "bg-warning-soft" : "bg-subtle",
      )}
    >
      <Sparkles className={clsx("mt-[3px] size-3.5 shrink-0", before ? "text-warning" : "text-accent")} />
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        {before && (
          <p role="alert" className="font-medium text-warning wrap-anywhere">
            This proposal has changed. It was to {inBrief(before)}.
          </p>
        )}
        <p className="font-medium wrap-anywhere">Proposed: {inBrief(action)}</p>
        <Folded short>
          <Markdown>{proposal.text}</Markdown>
        </Folded>
        {/* Never folded, since Take sends all of it. */}
        {cutShort.length > 0 && (
          <blockquote className="whitespace-pre-wrap border-l-2 border-accent-line pl-2.5 wrap-anywhere">
            {cutShort.join("\n\n")}
          </blockquote>
        )}
        {onEdit && before && (
          <Button className="self-start" onClick={markRead}>
            I have read it
          </Button>
        )}
      </div>
      {onEdit && !before && isEditable && (
        <Button
          variant="ghost"
          data-key="e"
          className="-my-1 -mr-1.5 touch:-my-2"
          onClick={() => onEdit(action)}
        >
          Edit
        </Button>
      )}
    </div>
  );
}
