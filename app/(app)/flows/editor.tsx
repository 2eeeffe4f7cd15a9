import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type KeyboardEvent, useRef, useState } from "react";
import { refusalOf, trpc } from "@/app/client/api";
import { useDraft } from "@/app/client/draft";
import { useMe } from "@/app/client/me";
import { rememberProject } from "@/app/client/projects";
import type { SourceHandle } from "@/app/code/code-mirror";
import { Problems } from "@/app/code/problems";
import { Source } from "@/app/code/source";
import { BackLink } from "@/app/ui/back-link";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { PageHeader } from "@/app/ui/page-header";
import { ForAdmins, Loading } from "@/app/ui/query-state";
import { toast } from "@/app/ui/toast";
import { FLOW_NAME } from "@/server/flows/flow-name.ts";
import { counted } from "@/server/text/counted.ts";
import { Conflict } from "./conflict";
import { type EditedFlow, flowHref, refreshFlows } from "./flow-file";
import { PlaceFields } from "./place-fields";
import { ReplayPreview } from "./replay-preview";
import { useCheck } from "./use-check";

/** `replaces` is the hash of the file that the text grew from. A draft keeps it, so a later change is noticed. */

type Props = {
  draftName: string;
  title: string;
  description?: string;
  back: { href: string; label: string };
  /** The file is there already, so its place is settled. */
  placed?: boolean;
  /** The flow whose history the text can be tried against. */
  replays?: string;
  start: EditedFlow;
};

export function Editor(props: Props) {
  const { me, isAdmin } = useMe();
  return (
    <>
      <BackLink href={props.back.href}>{props.back.label}</BackLink>
      <PageHeader
        title={props.title}
        description={<span className="wrap-anywhere">{props.description}</span>}
      />
      {isAdmin ? (
        <EditorForm {...props} />
      ) : me ? (
        <ForAdmins title="Only admins can write flows" />
      ) : (
        <Loading />
      )}
    </>
  );
}

function EditorForm({ draftName, placed, replays, start }: Props) {
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const source = useRef<SourceHandle>(null);
  const [draft, setDraft] = useDraft<EditedFlow>(draftName);
  const [tried, setTried] = useState(false);
  const [inConflict, setInConflict] = useState(false);
  const edited = draft ?? start;
  const { checked, failure } = useCheck(edited.source, edited.project);
  const change = (fields: Partial<EditedFlow>) => setDraft({ ...edited, ...fields });

  const saving = useMutation(
    trpc.flows.save.mutationOptions({
      async onSuccess(file, sent) {
        await refreshFlows();
        // Typing may have gone on during the save.
        setDraft((now) => (now && now.source !== sent.source ? { ...now, replaces: file.hash } : null));
        toast(`Saved ${file.name}`);
        rememberProject(edited.project);
        router.push(flowHref(file, edited.project));
      },
      onError: (error) =>
        refusalOf(error) === "conflict" ? setInConflict(true) : toast.error(error.message),
    }),
  );

  function save(replaces = edited.replaces) {
    setTried(true);
    setInConflict(false);
    const error = checked?.source === edited.source ? checked.errors[0] : undefined;
    if (!FLOW_NAME.test(edited.name)) form.current?.querySelector("input")?.focus();
    else if (error) source.current?.goTo(error);
    else if (!saving.isPending) saving.mutate({ ...edited, replaces });
  }

  function discard() {
    setInConflict(false);
    setDraft(null);
    void refreshFlows();
  }

  function saveOnKey(event: KeyboardEvent) {
    if (event.key !== "s" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    save();
  }

  const errors = checked?.errors.length;
  const verdict = errors === undefined ? "Checking…" : errors > 0 ? counted(errors, "error") : "No errors";
  const question = { title: "Discard your changes?", action: "Discard", danger: true };
  return (
    <>
      <form
        ref={form}
        onKeyDown={saveOnKey}
        onSubmit={(event) => {
          event.preventDefault();
          save();
        }}
      >
        {!placed && <PlaceFields place={edited} tried={tried} onChange={change} />}
        <div className="card overflow-clip has-[.cm-focused]:border-line-strong">
          <div className="min-h-72">
            <Source
              text={edited.source}
              checked={checked}
              handle={source}
              onChange={(text) => change({ source: text })}
            />
          </div>
          <div className="sticky bottom-0 border-t bg-surface">
            {checked && (
              <div className="max-h-27.5 overflow-y-auto not-empty:border-b md:max-h-41">
                {/* It ends in the middle of a row, which shows that it scrolls. */}
                <Problems checked={checked} onPick={(problem) => source.current?.goTo(problem)} />
              </div>
            )}
            <div className="flex items-center gap-2 py-2 pr-2 pl-3 text-xs text-muted">
              <p role="status" className="mr-auto">
                <span className={errors || failure ? "text-danger" : undefined}>{failure ?? verdict}</span>
                {draft && " · Draft kept"}
              </p>
              <span className="touch:hidden">
                Ctrl+Space lists what fits · Esc then Tab leaves the editor
              </span>
              {draft && (
                <Button variant="ghost" onClick={async () => (await confirm(question)) && discard()}>
                  Discard
                </Button>
              )}
              <Button type="submit" variant="primary" busy={saving.isPending}>
                Save
              </Button>
            </div>
          </div>
        </div>
      </form>
      {replays && (
        <div className="mt-6">
          <ReplayPreview project={start.project} name={replays} source={edited.source} />
        </div>
      )}
      {inConflict && (
        <Conflict mine={edited} onOverwrite={save} onDiscard={discard} onClose={() => setInConflict(false)} />
      )}
    </>
  );
}
