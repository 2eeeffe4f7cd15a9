import { useMutation } from "@tanstack/react-query";
import { confirm } from "@/app/ui/confirm";
import { Menu } from "@/app/ui/menu";

type Props = {
  name: string;
  /** What becomes of the old secret. */
  description: string;
  replace(): Promise<unknown>;
};

/** The menu at the end of a webhook's row. */
export function SecretMenu({ name, description, replace }: Props) {
  const { mutate, isPending } = useMutation({ mutationFn: replace });
  const question = {
    title: `Replace the secret of ${name}?`,
    description,
    action: "Replace",
    danger: true,
  };
  const onSelect = async () => (await confirm(question)) && mutate();
  return (
    <Menu
      label={`More: ${name}`}
      busy={isPending}
      groups={[{ items: [{ label: "Replace the secret", onSelect }] }]}
    />
  );
}
