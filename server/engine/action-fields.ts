type Values = { text: string; step: string; whole: number; amount: number; flag: boolean };

/** One field of an action. Its schema, its form control and its syntax in the CLI and chat are made from this. */
export type ActionField = {
  /** `step` is a step's id or `end`. `whole` and `amount` are numbers above zero. */
  type: keyof Values;
  label: string;
  optional?: true;
  /** Text that may be blank. */
  blank?: true;
  /** It is typed without its name, as in `more 27 3`. */
  operand?: true;
  /** What a form starts with, and what a command that leaves it out sends. */
  usual?: number;
  max?: number;
  /** What sets a flag in chat, beside its name. */
  word?: string;
};

export type ActionFields = Record<string, ActionField>;

export const isNumber = ({ type }: ActionField) => type === "whole" || type === "amount";

/** What stands for its value in a command's usage. */
export const placeholderOf = (name: string, { type }: ActionField) =>
  type === "text" ? "TEXT" : name.toUpperCase();

type OptionalIn<Fields> = {
  [Name in keyof Fields]: Fields[Name] extends { optional: true } ? Name : never;
}[keyof Fields];

export type ValuesOf<Fields extends ActionFields> = {
  -readonly [Name in Exclude<keyof Fields, OptionalIn<Fields>>]: Values[Fields[Name]["type"]];
} & { -readonly [Name in OptionalIn<Fields>]?: Values[Fields[Name]["type"]] };
