import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { mainArgumentOf } from "@/server/engine/title.ts";
import type { Skipped } from "@/server/flow-runs/backlog/import-issues.ts";
import { parseList } from "@/server/flow-runs/backlog/parse-list.ts";
import { counted } from "@/server/text/counted.ts";
import { api, trpc } from "../client/api";
import { useDraft } from "../client/draft";
import { refresh } from "../client/live";
import { ArgumentFields } from "../launcher/argument-fields";
import { readArguments, type Texts } from "../launcher/argument-texts";
import { FlowChoice, useFlowChoice } from "../launcher/flow-choice";
import { openLauncher } from "../launcher/open-launcher";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Checkbox, Field, Input, Textarea, verbatim } from "../ui/field";
import { DialogForm, type FieldText } from "../ui/form-dialog";
import { Tabs } from "../ui/tabs";
import { toast } from "../ui/toast";

const tabs = [
  { value: "list", label: "Paste a list" },
  { value: "issues", label: "Import issues" },
] as const;

export function AddDialog({ onClose }: { onClose(): void }) {
  const [tab, setTab] = useState<"list" | "issues">("list");
  const [text, setText] = useDraft<string>("backlog");
  const [typed, setTexts] = useDraft<Texts>("backlog:arguments");
  const texts = typed ?? {};
  const choice = useFlowChoice(undefined, "ticket");
  const { project, flow } = choice;
  const main = flow && mainArgumentOf(flow);
  const declared = Object.fromEntries(Object.entries(flow?.args ?? {}).filter(([name]) => name !== main));
  const { args, errors } = readArguments(declared, texts);
  const count = parseList(text ?? "").length;

  async function add(field: FieldText): Promise<Skipped[]> {
    const target = { project: project?.name, flow: flow?.name, args };
    const { items, skipped = [] }: { items: unknown[]; skipped?: Skipped[] } =
      tab === "issues"
        ? await api.backlog.import.mutate({ ...target, label: field("label") })
        : await api.backlog.add.mutate({ ...target, text: text ?? "", in_order: !!field("in_order") });
    const isEmpty = items.length + skipped.length === 0;
    if (isEmpty) throw new Error(`No open issue has the label “${field("label")}”.`);
    if (tab === "list") setText((now) => (now === text ? null : now));
    setTexts(null);
    void refresh(trpc.board.pathKey());
    toast(`Added ${counted(items.length, "ticket")} to the backlog`);
    const unexpected = skipped.filter(({ flow_run_id }) => items.length === 0 || !flow_run_id);
    if (unexpected.length === 0) onClose();
    return unexpected;
  }
  const saving = useMutation({ mutationFn: add, meta: { inlineError: true } });

  function plan() {
    onClose();
    openLauncher({ flow: "plan", project: project?.id });
  }

  return (
    <Dialog title="Add to the backlog" onClose={onClose}>
      <Tabs label="Where the tickets come from" tabs={tabs} value={tab} onChange={setTab} className="-mt-2" />
      <DialogForm
        action={tab === "issues" ? "Import" : count > 0 ? `Add ${counted(count, "ticket")}` : "Add"}
        disabled={!flow || Object.keys(errors).length > 0}
        saving={saving}
        onSubmit={saving.mutate}
        onClose={onClose}
        also={
          <Button variant="ghost" className="mr-auto" onClick={plan}>
            Plan a goal
          </Button>
        }
      >
        {tab === "list" ? (
          <div className="flex flex-col gap-2">
            <Field
              label="Tickets"
              hint="One on each line. An indented line belongs to the one above. With “Plan a goal”, an agent writes them for you."
            >
              <Textarea required value={text ?? ""} onChange={({ target }) => setText(target.value)} />
            </Field>
            <Checkbox name="in_order" label="Each builds on the one above" />
          </div>
        ) : (
          <Field label="Label" hint="Adds each open issue with this label, unless it was imported before.">
            <Input name="label" required maxLength={100} {...verbatim} />
          </Field>
        )}
        <FlowChoice
          {...choice}
          flows={choice.flows.filter((each) => each === flow || mainArgumentOf(each))}
        />
        <ArgumentFields declared={declared} texts={texts} errors={errors} onChange={setTexts} />
        {tab === "issues" && saving.data && saving.data.length > 0 && (
          <ul aria-label="Left out" className="flex flex-col gap-1 rounded-md bg-subtle p-2.5 text-xs">
            {saving.data.map(({ number, url, reason }) => (
              <li key={number}>
                <a href={url} target="_blank" rel="noopener noreferrer" className="link">
                  Issue #{number}
                </a>{" "}
                was left out. {reason}
              </li>
            ))}
          </ul>
        )}
      </DialogForm>
    </Dialog>
  );
}
