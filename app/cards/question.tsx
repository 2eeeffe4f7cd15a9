import clsx from "clsx";
import { causes } from "@/server/engine/waits.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import { Folded } from "../ui/folded";
import { Markdown } from "../ui/markdown";

/** A first paragraph up to this long is set as a headline. */
const HEADLINE_LENGTH = 120;

/** The server puts commands between backticks. */
const withCode = (text: string) =>
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

export function Question({ wait: { cause, question, detail, step } }: { wait: NeedsYou }) {
  // Agents often give a request its command as its title, and the card shows that below.
  const isCommand =
    detail?.type === "permission" && question.replace(/^`|`$/g, "") === detail.request.command;
  const text = isCommand ? "Run this command?" : question;
  const headline = `${text}\n\n`.indexOf("\n\n") <= HEADLINE_LENGTH;
  return (
    <Folded tall>
      {/* A command or a path in a title is not Markdown. */}
      {causes[cause].markdown ? (
        <Markdown className={clsx(headline && "*:first:text-base *:first:font-medium")}>{text}</Markdown>
      ) : (
        <p className={clsx("prose *:mt-0!", headline && "text-base font-medium")}>
          {cause === "permission"
            ? text
            : withCode(text.startsWith(`${step} `) ? `\`${step}\`${text.slice(step.length)}` : text)}
        </p>
      )}
    </Folded>
  );
}
