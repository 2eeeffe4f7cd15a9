import { type Command, InvalidArgumentError, Option } from "commander";
import { type ActionField, isNumber } from "../../engine/action-fields.ts";
import { type ActionName, fieldsOf } from "../../engine/actions.ts";
import { parseWhole } from "../options.ts";

function parseAmount(text: string): number {
  if (!/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("It must be a number.");
  return Number(text.replace("$", ""));
}

const parserOf = ({ type }: ActionField) => (type === "whole" ? parseWhole : parseAmount);

function optionOf(name: string, field: ActionField): Option {
  const value = field.type === "flag" ? "" : isNumber(field) ? " <n>" : " <text>";
  const option = new Option(`--${name.replaceAll("_", "-")}${value}`, field.label);
  return isNumber(field) ? option.argParser(parserOf(field)) : option;
}

/** Adds an action's fields to its command: operands follow the id, and the rest are options. A number may be either. */
export function declareFields(command: Command, action: ActionName): void {
  for (const [name, field] of fieldsOf(action)) {
    if (!field.operand || isNumber(field)) command.addOption(optionOf(name, field));
    if (!field.operand) continue;
    const words = field.type === "text" ? `${name}...` : name;
    if (isNumber(field)) command.argument(`[${words}]`, field.label, parserOf(field));
    else command.argument(field.optional ? `[${words}]` : `<${words}>`, field.label);
  }
}

/** The values of those fields, once the command has been parsed. */
export function readFields(command: Command, action: ActionName): object {
  const operands = command.processedArgs.slice(1);
  const values = fieldsOf(action).map(([name, field]) => {
    const operand = field.operand && operands.shift();
    const typed = Array.isArray(operand) ? operand.join(" ") || undefined : operand;
    return [name, typed ?? command.getOptionValue(optionOf(name, field).attributeName()) ?? field.usual];
  });
  return Object.fromEntries(values);
}
