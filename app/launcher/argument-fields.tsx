import type { ChangeEvent } from "react";
import type { Flow } from "@/server/flows/flow.ts";
import { Button } from "../ui/button";
import { Checkbox, Field, InlineError, Input, Textarea, verbatim } from "../ui/field";
import { defaultTexts, type Texts, textIn } from "./argument-texts";

type Props = { declared: Flow["args"]; texts: Texts; errors: Texts; onChange(texts: Texts): void };

/**
 * One field for each of a flow's arguments. A field that is not in `texts` shows its default.
 * `readArguments` turns the texts into values.
 */
export function ArgumentFields({ declared, texts, errors, onChange }: Props) {
  const defaults = defaultTexts(declared);
  const fields = Object.entries(declared).map(([name, { type, required, description, default: usual }]) => {
    const set = (text: string) => onChange({ ...texts, [name]: text });
    const { [name]: _, ...others } = texts;
    const [typed, byDefault] = [textIn(texts, name), textIn(defaults, name)];
    const value = typed ?? byDefault ?? "";
    const reset = typed !== undefined && byDefault !== undefined && (
      <Button
        variant="ghost"
        className="-my-1 -mr-2.5 ml-auto text-xs! touch:-my-3"
        onClick={() => onChange(others)}
      >
        Use the default<span className="sr-only"> of {name}</span>
      </Button>
    );
    if (type === "bool") {
      return (
        <div key={name}>
          <div className="flex items-center">
            <Checkbox
              label={name}
              className="font-medium"
              checked={value === "true"}
              onChange={({ target }) => set(String(target.checked))}
            />
            {reset}
          </div>
          {description && <p className="pl-6 text-xs text-muted touch:-mt-2">{description}</p>}
          <InlineError>{textIn(errors, name)}</InlineError>
        </div>
      );
    }
    const control = { value, onChange: ({ target }: ChangeEvent<{ value: string }>) => set(target.value) };
    return (
      <Field
        key={name}
        label={name}
        hint={description}
        error={textIn(errors, name)}
        required={required && usual === undefined}
        action={reset}
      >
        {type === "string" && (
          <Textarea rows={required ? 3 : 1} placeholder={required ? byDefault : undefined} {...control} />
        )}
        {type === "json" && (
          <Textarea className="font-mono" placeholder={byDefault ?? "JSON"} {...verbatim} {...control} />
        )}
        {(type === "int" || type === "number") && (
          <Input
            className="max-w-40"
            placeholder={byDefault ?? (type === "int" ? "A whole number" : "A number")}
            autoComplete="off"
            {...control}
          />
        )}
      </Field>
    );
  });
  return (
    <>
      {fields}
      <InlineError>{textIn(errors, "")}</InlineError>
    </>
  );
}
