import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "@/app/client/me";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { Section } from "@/app/ui/section";
import { RowButton } from "@/app/ui/rows";

type SectionProps = { title: string; description: string; onAdd(): void; children: ReactNode };

export function WebhookSection({ title, description, onAdd, children }: SectionProps) {
  const { isAdmin } = useMe();
  return (
    <Section
      title={title}
      about={description}
      className="mb-8"
      action={
        isAdmin && (
          <Button aria-label={`New ${title.toLowerCase()} webhook`} onClick={onAdd}>
            <Plus />
            New
          </Button>
        )
      }
    >
      {children}
    </Section>
  );
}

type ReplaceProps = {
  name: string;
/** What becomes of the old secret. */
  description: string;
  replace(): Promise<unknown>;
};

export function ReplaceSecret({ name, description, replace }: ReplaceProps) {
  const { mutate, isPending } = useMutation({ mutationFn: replace });
  const question = {
    title: `Replace the secret of ${name}?`,
    description,
    action: "Replace",
    danger: true,
  };
  return (
    <RowButton
      verb="Replace the secret"
      name={name}
      busy={isPending}
      onClick={async () => (await confirm(question)) && mutate()}
    />
  );
}
