import { useQuery } from "@tanstack/react-query";
import { afresh, refusalOf, trpc } from "@/app/client/api";
import { FileChange } from "@/app/diff/file-change";
import { Button } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { QueryState } from "@/app/ui/query-state";
import type { EditedFlow } from "./flow-file";

type Props = {
  mine: EditedFlow;
  /** Saves over exactly the file that was shown. */
  onOverwrite(hash: string | null): void;
  onDiscard(): void;
  onClose(): void;
};

/** The file on disk is not the one that the editor started from. */
export function Conflict({ mine: { name, scope, project, source, replaces }, ...on }: Props) {
  const file = useQuery({
    ...trpc.flows.get.queryOptions({ name, scope, project }),
    // Its own key, so that it never shows an older read, nor changes under the reader.
    queryKey: trpc.flows.get.queryKey({ name, scope, project: String(project) }),
    ...afresh,
  });
  const gone = refusalOf(file.error) === "not_found";
  const [title, description] = gone
    ? [`${name} has been deleted`, "Someone removed the file while you were editing it."]
    : [
        replaces === null ? `${name} already exists` : `${name} has changed on disk`,
        "Nothing was saved. This is what your version would do to the file as it is now.",
      ];
  return (
    <Dialog wide={!gone} title={title} description={description} onClose={on.onClose}>
      {!gone && (
        <QueryState query={file}>
          {(theirs) => <FileChange path={`${name}.yaml`} before={theirs.source} after={source} />}
        </QueryState>
      )}
      <DialogActions>
        <Button data-autofocus onClick={on.onClose}>
          Keep editing
        </Button>
        {file.data && replaces !== null && <Button onClick={on.onDiscard}>Discard my changes</Button>}
        {file.data?.hash && (
          <Button variant="danger" onClick={() => on.onOverwrite(file.data.hash)}>
            Overwrite
          </Button>
        )}
        {gone && (
          <Button variant="primary" onClick={() => on.onOverwrite(null)}>
            Save it again
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
