import { keepPreviousData, queryOptions, useMutation } from "@tanstack/react-query";
import { PencilLine } from "lucide-react";
import { useEffect, useState } from "react";
import { counted } from "@/server/text/counted.ts";
import { AttachmentList } from "../attachments/attachment-list";
import { nameOf } from "../cards/name-of";
import { api, refusalOf } from "../client/api";
import { drafts, hasArrived, onPage, useDrafts } from "../client/draft";
import { flowRunIdIn } from "../client/draft-name";
import { touches, useLiveQuery } from "../client/live";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { Dialog } from "../ui/dialog";
import { InlineError, Textarea } from "../ui/field";
import { toast } from "../ui/toast";
import { contentOf, discard, editUnsent, findUnsent, type Server, type Unsent } from "./find-unsent";
import { draftBeingTyped, followTyping } from "./follow-typing";
import { sendMessage } from "./send-message";
import { sendingWords } from "./words";

const REST_MS = 200;

function nullIfGone(error: unknown) {
  if (refusalOf(error) === "not_found") return null;
  throw error;
}

const server: Server = {
  arrived: async (request) => Boolean(await hasArrived(request).catch(nullIfGone)),
  read: (id) => api.flowRuns.overview.query({ id }).catch(nullIfGone),
  readFlow: (file) => api.flows.get.query(file).catch(nullIfGone),
};

/** The one place where text is handed back. `names` are the drafts whose place may go away. */
export function UnsentText({ names }: { names: string }) {
  const { data = [] } = useLiveQuery(
    queryOptions({
      queryKey: ["unsent", names],
      queryFn: () => findUnsent(drafts, server, toast),
      placeholderData: keepPreviousData,
      gcTime: 0,
    }),
    (change) => names.split(" ").some((name) => touches(flowRunIdIn(name))(change)),
    REST_MS,
  );
  const isListed = ({ name, stillWorks }: Unsent) => {
    const { text, files } = contentOf(drafts, name);
    if (stillWorks && onPage.names.includes(name)) return false;
    return Boolean(text.trim()) || files.length > 0 || drafts.get(`${name}:text`) !== null;
  };
  useDrafts(() => data.map(isListed).join());
  const listed = data.filter(isListed);
  const [opened, setOpened] = useState<string | null>(null);

  useEffect(followTyping, []);
  useEffect(() => {
    const typed = listed.find(({ name }) => name === draftBeingTyped());
    if (listed.length === 0) setOpened(null);
    else if (typed) setOpened(typed.name);
  });

  const [first] = listed;
  if (!first) return null;
  const about = listed.length > 1 ? counted(listed.length, "draft") : (first.flowRun?.title ?? first.why);
  return (
    <aside
      aria-label="Unsent text"
      className="flex items-center gap-2 border-b bg-warning-soft px-3 py-1 md:px-4"
    >
      <PencilLine className="size-3.5 shrink-0 text-warning" />
      <p role="status" className="min-w-0 truncate">
        Your text was not sent: <span className="font-medium">{about}</span>
      </p>
      <Button
        className="ml-auto shrink-0 md:ml-2"
        aria-haspopup="dialog"
        onClick={() => setOpened(first.name)}
      >
        Show text
      </Button>
      <Dialog
        open={opened !== null}
        title="Unsent text"
        description="It stays in this browser until you send or discard it."
        onClose={() => setOpened(null)}
      >
        {listed.map((unsent) => (
          <UnsentItem key={unsent.name} {...unsent} focus={unsent.name === opened} />
        ))}
      </Dialog>
    </aside>
  );
}

function UnsentItem({ name, flowRun, why, focus }: Unsent & { focus: boolean }) {
  const text = useDrafts(() => contentOf(drafts, name).text) ?? "";
  const { files, drafts: sent } = contentOf(drafts, name);
  const words = flowRun && sendingWords(flowRun);
  const send = useMutation({
    mutationFn: async () => flowRun && sendMessage(flowRun, text, files, sent),
    onSuccess: (to) => to && toast(`Message sent · ${nameOf(to)}`),
    meta: { inlineError: true },
  });
  return (
    <div className="flex flex-col gap-2 border-t pt-3">
      <div className="wrap-anywhere">
        {flowRun && <h3 className="line-clamp-2 font-medium">{flowRun.title}</h3>}
        <p className="text-xs text-muted">
          {flowRun && `${nameOf(flowRun)} · `}
          {why}
        </p>
      </div>
      <Textarea
        data-autofocus={focus || undefined}
        aria-label="Your text"
        value={text}
        readOnly={send.isPending}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onChange={({ target }) => editUnsent(drafts, name, target.value)}
      />
      <AttachmentList files={files} />
      <div className="flex flex-wrap gap-2">
        {words && (
          <Button variant="primary" busy={send.isPending} onClick={() => send.mutate()}>
            Send as a message
          </Button>
        )}
        <CopyButton text={text} />
        <Button variant="ghost" className="ml-auto" onClick={() => discard(drafts, name)}>
          Discard
        </Button>
      </div>
      {words && <p className="text-xs text-muted">{words.effect}</p>}
      <InlineError>{send.error?.message}</InlineError>
    </div>
  );
}
