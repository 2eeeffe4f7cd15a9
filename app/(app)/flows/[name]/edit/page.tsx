"use client";

import { usePathPart } from "@/app/client/address";
import { Editor } from "../../editor";
import { flowHref } from "../../flow-file";
import { NamedFlow } from "../../named-flow";

export default function EditFlowPage() {
  const name = usePathPart("/flows/");
  if (!name) return null;
  return (
    <NamedFlow name={name} keep>
      {(file, project) => {
        const { scope, source, hash } = file;
        const builtIn = scope === "builtin";
        const draftName = `flow:${project}:${scope}:${name}`;
        return (
          <Editor
            key={draftName}
            draftName={draftName}
            title={`Edit ${name}`}
            description={
              builtIn
                ? "The built-in flow stays as it is. Your copy is saved as a file of its own."
                : file.path
            }
            back={{ href: flowHref(file, project), label: name }}
            placed={!builtIn}
            replays={name}
            start={{
              project,
              name,
              source,
              scope: builtIn ? "project" : scope,
              replaces: builtIn ? null : hash,
            }}
          />
        );
      }}
    </NamedFlow>
  );
}
