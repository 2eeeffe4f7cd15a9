import { z } from "zod";
import type { ActionField } from "./action-fields.ts";
import { type ActionName, type ActionValues, actionNames, actions } from "./actions.ts";

function schemaOf({ type, blank, max }: ActionField): z.ZodType {
  switch (type) {
    case "text":
      return blank ? z.string() : z.string().regex(/\S/, "must not be empty");
    case "step":
      return z.string();
    case "whole":
      return max === undefined ? z.int().min(1) : z.int().min(1).max(max);
    case "amount":
      return z.number().positive();
    case "flag":
      return z.boolean();
  }
}

function objectOf(name: ActionName) {
  const shape = Object.entries(actions[name].fields).map(([key, field]) => [
    key,
    field.optional ? schemaOf(field).optional() : schemaOf(field),
  ]);
  return z.object(Object.fromEntries(shape));
}

/** Apart from the definitions, so that pages can read those without loading zod. */
export const actionSchemas = Object.fromEntries(actionNames.map((name) => [name, objectOf(name)])) as {
  [Name in ActionName]: z.ZodObject & z.ZodType<ActionValues<Name>>;
};
