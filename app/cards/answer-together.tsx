import { counted } from "@/server/text/counted.ts";
import { useMe } from "../client/me";
import { Checkbox } from "../ui/field";
import type { Waiting } from "./use-act";
import { describeArguments, nameOf } from "./words";

type Props = { alike: Waiting[]; chosen: Waiting[]; onChange(chosen: Waiting[]): void };

/** The tick covers the waits that were there when it was set and that nobody else has claimed. Each can be changed. */
export function AnswerTogether({ alike, chosen, onChange }: Props) {
  const { me } = useMe();
  const claimerOf = ({ needs_you: { owner } }: Waiting) => (owner && owner.id !== me?.id ? owner.name : null);
  const free = alike.filter((card) => !claimerOf(card));
  // One that has left the board stays listed, so that its refusal is no surprise.
  const listed = new Map([...alike, ...chosen].map((card) => [card.needs_you.wait_id, card]));
  const count = chosen.length || free.length;
  if (count === 0) return null;
  return (
    <div className="-my-1 text-xs text-muted">
      <Checkbox
        label={`Same for ${counted(count, "other card")} with this question`}
        checked={chosen.length > 0}
        onChange={({ target }) => onChange(target.checked ? free : [])}
      />
      {chosen.length > 0 &&
        [...listed].map(([waitId, card]) => {
          const others = chosen.filter(({ needs_you }) => needs_you.wait_id !== waitId);
          const claimer = claimerOf(card);
          return (
            <Checkbox
              key={waitId}
              className="ml-6 wrap-anywhere"
              label={[nameOf(card), describeArguments(card), claimer && `claimed by ${claimer}`]
                .filter(Boolean)
                .join(" · ")}
              checked={others.length < chosen.length}
              onChange={({ target }) => onChange(target.checked ? [...others, card] : others)}
            />
          );
        })}
    </div>
  );
}
