import { Folder, GitBranch, GitPullRequest } from "lucide-react";
import { useWorkspace } from "../client/flow-run";
import { buttonClass } from "../ui/button";
import { CopyButton } from "../ui/copy-button";

export function PullRequestLink({ number, url }: { number: number; url: string }) {
  return (
    <a href={url} target="_blank" rel="noopener noreferrer" className={buttonClass()}>
      <GitPullRequest /> Pull request #{number}
    </a>
  );
}

/** Where the changes are, and how to take them. */
export function WorkspaceLine({ id, ended }: { id: number; ended: boolean }) {
  const workspace = useWorkspace(id);
  if (!workspace) return null;
  const { branch, base_branch, path, removed, pull_request, merge_command, save_problem } = workspace;
  const Icon = branch ? GitBranch : Folder;
  return (
    <div className="flex flex-col gap-2 text-muted">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="min-w-0 wrap-anywhere">
          <Icon className="mr-1.5 inline size-3.5 align-[-2px]" />
          {branch ? "On the branch " : "In the project's own folder, "}
          <code className="text-xs text-ink">{branch ?? path}</code>
          {branch && base_branch && (
            <>
              , from <code className="text-xs text-ink">{base_branch}</code>
            </>
          )}
          {removed && ". Its worktree has been cleaned up."}
        </p>
        {pull_request && <PullRequestLink {...pull_request} />}
      </div>
      {ended && save_problem && (
        <p role="alert" className="text-danger wrap-anywhere">
          The branch lacks some of the work. {save_problem}
        </p>
      )}
      {ended && !save_problem && !pull_request && merge_command && (
        <Command text={merge_command} name="merge command">
          To take this work, run in the project's folder:
        </Command>
      )}
      {!ended && branch && !removed && (
        <div className="max-md:hidden">
          <Command text={`needs-you open ${id}`} name="command that opens the worktree">
            To open it on the server:
          </Command>
        </div>
      )}
    </div>
  );
}

function Command({ text, name, children }: { text: string; name: string; children: string }) {
  return (
    <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
      {children}
      <span className="flex min-w-0 items-center rounded-md border bg-surface pl-2.5">
        <code className="min-w-0 text-xs text-ink wrap-anywhere">{text}</code>
        <CopyButton text={text} label={`Copy the ${name}`} variant="ghost" square />
      </span>
    </div>
  );
}
