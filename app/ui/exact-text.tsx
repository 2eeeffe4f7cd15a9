import { spellOut, UNSEEN } from "@/server/text/spell-out.ts";

/** Text that a person is asked to allow, with each character that would not show spelt out. */
export function ExactText({ children }: { children: string }) {
  return children.split(UNSEEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
      <mark key={index} className="rounded-sm bg-warning-soft text-warning">
        {spellOut(part)}
      </mark>
    ),
  );
}
