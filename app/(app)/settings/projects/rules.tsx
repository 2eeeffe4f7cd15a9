import { useMutation, useQuery } from "@tanstack/react-query";
import { ShieldCheck, Trash2 } from "lucide-react";
import { trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { Badge } from "@/app/ui/badge";
import { confirm } from "@/app/ui/confirm";
import { ExactText } from "@/app/ui/exact-text";
import { capitalize } from "@/app/ui/format";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row, RowButton } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { keptFresh, SettingsList } from "@/app/ui/settings-list";
import { describeRules, type Rule } from "@/server/engine/permission.ts";
import { counted } from "@/server/text/counted.ts";

export function Rules({ projectId: id }: { projectId: number }) {
  const { isAdmin } = useMe();
  const query = useQuery(trpc.rules.list.queryOptions({ id }, keptFresh));
  const remove = useMutation(trpc.rules.remove.mutationOptions({ onSettled: () => query.refetch() }));

  async function askToRemove(rule: Rule & { id: number }) {
    const description = `Agents will have to ask again for ${describeRules([rule])}.`;
    if (await confirm({ title: "Remove this rule?", description, action: "Remove", danger: true }))
      remove.mutate({ id, rule_id: rule.id });
  }

  return (
    <Section
      title="Always allowed"
      about="These need no card in this project. A command is matched by its first words."
    >
      <SettingsList
        label="Rules"
        query={query}
        empty={{
          icon: <ShieldCheck />,
          title: "No rules yet",
          children: "An admin makes one with “Allow always” on a permission card.",
        }}
      >
        {(rule) => (
          <Row
            key={rule.id}
            title={
              <>
                <code>
                  <ExactText>{rule.value}</ExactText>
                </code>
                <Badge>{capitalize(rule.kind)}</Badge>
              </>
            }
            detail={
              <>
                Allowed by {rule.made_by} <RelativeTime at={rule.made_at} /> ·{" "}
                {rule.used_at ? (
                  <>
                    used {counted(rule.uses, "time")}, most recently <RelativeTime at={rule.used_at} />
                  </>
                ) : (
                  "not used yet"
                )}
              </>
            }
          >
            {isAdmin && (
              <RowButton verb="Remove" name={rule.value} onClick={() => askToRemove(rule)}>
                <Trash2 />
              </RowButton>
            )}
          </Row>
        )}
      </SettingsList>
    </Section>
  );
}
