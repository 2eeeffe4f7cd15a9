import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "@/app/client/me";
import { Button } from "@/app/ui/button";
import { Section } from "@/app/ui/section";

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
