import { type Command, InvalidArgumentError } from "commander";
import type { ZodType } from "zod";
import { openApp } from "../app.ts";
import { Refusal } from "../errors.ts";
import { workerConcurrency, workerLabels, workerName } from "../runner/workers/worker-fields.ts";
import { settingsReader } from "../settings/read-settings.ts";
import { dataOption, storePlace } from "./data-option.ts";
import { keepOpen } from "./keep-open.ts";

type Options = { data: string; name?: string; labels?: string[]; concurrency?: number };

export function define(command: Command): void {
  command
    .addOption(dataOption())
    .option("--name <name>", "what the Workers page calls it (default: HOST-worker)", (text) =>
      parse(workerName, text),
    )
    .option("--labels <list>", "labels, with commas between them", (text) =>
      parse(workerLabels, text.split(/[\s,]+/).filter(Boolean)),
    )
    .option("--concurrency <n>", "how many agents and commands may run at once", (text) =>
      parse(workerConcurrency, Number(text)),
    )
    .action(work);
}

async function work({ data, ...worker }: Options): Promise<never> {
  const place = storePlace(data);
  if (!place.databaseUrl) {
    throw new Refusal(
      "invalid",
      `A worker needs PostgreSQL. Set DATABASE_URL to the one that "needs-you serve" uses. On SQLite, serve runs the flows itself.`,
    );
  }
  settingsReader(data)();
  return keepOpen(data, async (untilClosing) => {
    const app = await openApp({ ...place, runner: true, worker });
    console.log("Needs You is taking runs as a worker");
    await untilClosing(app);
    await app.close();
  });
}

function parse<Value>(schema: ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw new InvalidArgumentError(error.issues[0]?.message ?? "");
  return data;
}
