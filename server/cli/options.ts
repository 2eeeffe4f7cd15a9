import { Argument, InvalidArgumentError, Option } from "commander";

export function parseWhole(text: string): number {
  if (!/^#?\d{1,10}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text.replace("#", ""));
}

export const idArgument = () => new Argument("<id>", "the flow run's number").argParser(parseWhole);

export const jsonOption = () => new Option("--json", "print the API's JSON and nothing else");

export const projectOption = () =>
  new Option(
    "--project <name>",
    "a project's name or id (default: the current folder's, or else the server's own)",
  );

/** A list such as "3,4". An empty text is an empty list. */
export const parseIds = (text: string) =>
  text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(parseWhole);

/** For an option that can be repeated. An empty value adds nothing, so that `--host ""` gives an empty list. */
export const collect = (value: string, earlier: string[] = []) => (value ? [...earlier, value] : earlier);
