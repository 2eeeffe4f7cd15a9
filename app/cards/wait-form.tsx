import { actions } from "@/server/engine/actions.ts";
import { AttachField } from "../attachments/attach-field";
import { draftName } from "../client/draft-name";
import { Button } from "../ui/button";
import { InlineError } from "../ui/field";
import { formFieldsOf } from "./action-draft";
import { ActionForm } from "./action-form";
import type { WaitState } from "./use-wait";
import type { Waiting } from "./waiting";

/** The open form of a card. Text and files that it does not show stay in view beside it. */
export function WaitForm({ flowRun, state }: { flowRun: Waiting; state: WaitState }) {
  const wait = flowRun.needs_you;
  const { draft, setDraft, attaching, opened, open } = state;
  const form = draft?.form;
  const takesFiles = wait.actions.includes("answer") && flowRun.message_effect !== null && !flowRun.terminal;
  const has = (action: typeof form, name: string) =>
    action && formFieldsOf(action).some(([key]) => key === name);
  const kept = Object.entries(draft?.fields ?? {}).filter(([name, text]) => text?.trim() && !has(form, name));
  return (
    <>
      {kept.map(([name, text]) => (
        <div key={name} className="flex items-center gap-1 rounded-md bg-subtle py-1 pr-1 pl-2.5">
          <p className="mr-auto line-clamp-2 wrap-anywhere">
            <span className="text-muted">Your draft:</span> {text}
          </p>
          <Button
            variant="ghost"
            onClick={() => open(wait.actions.find((action) => has(action, name)) ?? "answer", {}, name)}
          >
            Continue
          </Button>
          <Button
            variant="ghost"
            onClick={() => setDraft((now) => ({ ...now, fields: { ...now?.fields, [name]: undefined } }))}
          >
            Discard
          </Button>
        </div>
      ))}
      {form && (
        <ActionForm
          key={`${form} ${opened.times}`}
          draftName={draftName("wait", flowRun)}
          wait={wait}
          form={form}
          draft={draft}
          focus={opened.at ?? opened.times > 0}
          acting={state.acting}
          onChange={setDraft}
          attaching={takesFiles && actions[form].takesFiles ? attaching : undefined}
        />
      )}
      {takesFiles && form !== "answer" && attaching.ids && <AttachField attaching={attaching} />}
      <InlineError>{state.error}</InlineError>
    </>
  );
}
