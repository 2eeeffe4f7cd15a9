import { useQuery } from "@tanstack/react-query";
import type { PermissionRequest } from "@/server/engine/permission.ts";
import type { ApprovalDetail } from "@/server/engine/state.ts";
import { asText } from "@/server/text/as-text.ts";
import { trpc } from "../client/api";
import { ExactText } from "../ui/exact-text";
import { Folded } from "../ui/folded";
import { loadLater } from "../ui/load-later";

const FileChange = loadLater(async () => (await import("../diff/file-change")).FileChange);

/** By its name alone. A link can still lead out, so the lack of a warning promises nothing. */
const leaves = (folder: string, path: string) =>
  /(^|\/)\.\.\//.test(path) || (/^[/~]/.test(path) && !path.startsWith(`${folder}/`));

/** What an agent asks to do. */
export function Request({
  id,
  request: { command, diffs, input, reason },
}: {
  id: number;
  request: PermissionRequest;
}) {
  const folder = useQuery(trpc.workspaces.get.queryOptions({ id }, { enabled: Boolean(diffs) })).data?.path;
  return (
    <>
      {folder && diffs?.some(({ path }) => leaves(folder, path)) && (
        <p className="notice text-xs">This writes outside the flow run's workspace.</p>
      )}
      {reason && (
        <p className="text-muted wrap-anywhere">
          <span className="font-medium">The agent says:</span> <ExactText>{reason}</ExactText>
        </p>
      )}
      {/* Never folded: the end of a command matters as much as its start. */}
      {command !== undefined && (
        <pre className="code-block">
          <ExactText>{command}</ExactText>
        </pre>
      )}
      {input && (
        <Folded>
          <pre className="code-block">
            <ExactText>{input}</ExactText>
          </pre>
        </Folded>
      )}
      {diffs?.map(({ path, old_text, new_text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: one file may be changed in several places
        <Folded key={index}>
          <FileChange path={path} before={old_text} after={new_text} />
        </Folded>
      ))}
    </>
  );
}

/** What an outside agent asks to start or to save. */
export function Approval({ detail }: { detail: ApprovalDetail }) {
  const facts =
    detail.type === "start"
      ? [
          ["Flow", `${detail.flow} (${detail.scope})`],
          ...Object.entries(detail.args).map(([name, value]) => [`${name} =`, asText(value)]),
        ]
      : [
          ["Flow", `${detail.name} (${detail.scope})`],
          ["Overwrites", detail.replaces === null ? "nothing" : "the file as it is now"],
        ];
  return (
    <>
      <Folded>
        <dl className="grid grid-cols-[fit-content(40%)_1fr] gap-x-3 gap-y-1 rounded-md bg-subtle px-2.5 py-2 text-xs wrap-anywhere">
          {facts.map(([name, value = ""]) => (
            <div key={name} className="contents">
              <dt className="text-muted">{name}</dt>
              <dd className="whitespace-pre-wrap">
                <ExactText>{value}</ExactText>
              </dd>
            </div>
          ))}
        </dl>
      </Folded>
      {detail.type === "save" && (
        <Folded>
          <FileChange path={`${detail.name}.yaml`} before={detail.replaces} after={detail.source} whole />
        </Folded>
      )}
    </>
  );
}
