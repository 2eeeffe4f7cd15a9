import { type UseQueryResult, useMutation } from "@tanstack/react-query";
import { GitPullRequest, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Outputs, trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { Row, RowButton } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { SettingsList } from "@/app/ui/settings-list";
import { forgeKinds, likelyKind } from "@/server/forges/kinds.ts";
import { type Forge, ForgeDialog } from "./forge-dialog";
import { refreshProjects } from "./project-dialog";

export function Forges({
  query,
}: {
  query: UseQueryResult<Outputs["projects"]["forges"], { message: string }>;
}) {
  const [editing, setEditing] = useState<{ forge: Forge; stored: boolean }>();
  const remove = useMutation(trpc.projects.removeForge.mutationOptions({ onSettled: refreshProjects }));

  function add() {
    const host =
      query.data?.projects.find(({ origin }) => origin && !origin.forge)?.origin?.host ?? "github.com";
    setEditing({
      forge: { host, kind: likelyKind(host), api_url: null },
      stored: false,
    });
  }
  async function askToRemove(host: string) {
    const description =
      "Its token is deleted from this server. Branches then stay here, with no pull request.";
    if (await confirm({ title: `Remove ${host}?`, description, action: "Remove", danger: true }))
      remove.mutate({ host });
  }

  return (
    <Section
      className="mt-8"
      title="Forges"
      about="Where pull requests go. A project uses the one on its origin’s host."
      action={
        <Button onClick={add}>
          <Plus />
          Add forge
        </Button>
      }
    >
      <SettingsList
        label="Forges"
        query={query}
        empty={{
          icon: <GitPullRequest />,
          title: "No forges yet",
          children: `Add a token for ${Object.values(forgeKinds)
            .map(({ label }) => label)
            .join(", ")}, and flows can open pull requests.`,
        }}
      >
        {(forge) => (
          <Row
            key={forge.host}
            title={forge.host}
            detail={[forgeKinds[forge.kind].label, forge.api_url, "token stored"].filter(Boolean).join(" · ")}
          >
            <RowButton verb="Remove" name={forge.host} onClick={() => askToRemove(forge.host)}>
              <Trash2 />
            </RowButton>
            <RowButton
              verb="Replace the token"
              name={forge.host}
              onClick={() => setEditing({ forge, stored: true })}
            />
          </Row>
        )}
      </SettingsList>
      {editing && (
        <ForgeDialog
          {...editing}
          taken={query.data?.items.map(({ host }) => host) ?? []}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
