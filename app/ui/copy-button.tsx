"use client";

import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { Button, type ButtonProps } from "./button";
import { toast } from "./toast";

async function copy(text: string, button: HTMLElement): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain HTTP has no clipboard API. The field goes beside the button, since a dialog makes the rest inert.
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "sr-only" });
  button.after(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  button.focus();
  if (!copied) throw new Error("The browser refused.");
}

export function CopyButton({
  text,
  label = "Copy",
  ...rest
}: ButtonProps & { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <Button
      aria-label={rest.square ? label : undefined}
      onClick={({ currentTarget }) =>
        copy(text, currentTarget).then(
          () => {
            setCopied(true);
            setTimeout(() => setCopied(false), 1500);
          },
          () => toast.error("Could not copy. Select the text and copy it yourself."),
        )
      }
      {...rest}
    >
      {copied ? <Check /> : <Copy />}
      {!rest.square && (copied ? "Copied" : label)}
    </Button>
  );
}
