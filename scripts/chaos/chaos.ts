import { Command, Option } from "commander";
import { check } from "./check.ts";
import { chaosSite } from "./flows.ts";
import { People } from "./people.ts";
import { seeded } from "./random.ts";
import { bringUp, playRound } from "./round.ts";
import { type Part, setStage } from "./stage.ts";

const KILLS_A_ROUND = 50;

const parts: Record<string, Part[]> = {
  sqlite: [{ command: "serve", machine: "a" }],
  postgres: [
    { command: "serve", machine: "a" },
    { command: "worker", machine: "a" },
    { command: "serve", machine: "b" },
    { command: "worker", machine: "c" },
  ],
};

const options = new Command("npm run chaos --")
  .option("--seed <text>", "decides the load and the faults; timing does the rest", "1")
  .option("--kills <n>", "SIGKILLs on each database", Number, 12)
  .addOption(new Option("--database <name>", "only this one").choices(Object.keys(parts)))
  .option("--break-guard", "run a copy without the version guard, which the checks must catch")
  .parse()
  .opts<{ seed: string; kills: number; database?: string; breakGuard?: true }>();
if (!Number.isInteger(options.kills) || options.kills < 1)
  throw new Error("--kills takes a whole number above 0");

const interrupted = new Promise<never>((_, reject) => {
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => reject(new Error("Interrupted")));
});

async function play(database: string): Promise<boolean> {
  const { seed, kills, breakGuard } = options;
  const say = (text: string) => console.log(`${database}: ${text}`);
  const list = (counts: object) =>
    Object.entries(counts)
      .map(([name, count]) => `${count} ${name}`)
      .join(", ");
  const stage = await setStage({
    postgres: database === "postgres",
    parts: parts[database] ?? [],
    site: chaosSite,
    breakGuard,
  });
  const people = new People(stage, seeded(`${seed} ${database} people`));
  const counts: Record<string, number> = { kills: 0 };
  const count = (fault: string) => {
    counts[fault] = (counts[fault] ?? 0) + 1;
  };
  const round = { stage, people, count, random: seeded(`${seed} ${database} faults`) };
  const leave = new AbortController();
  const violations: string[] = [];

  async function playAll(): Promise<boolean> {
    await Promise.all(stage.players.map(bringUp));
    const working = people.work(leave.signal);
    for (let done = 0; done < kills && violations.length === 0; done += KILLS_A_ROUND) {
      violations.push(...(await playRound(round, Math.min(KILLS_A_ROUND, kills - done))));
      if (done + KILLS_A_ROUND < kills) say(`${counts.kills} kills so far`);
    }
    leave.abort();
    await working;
    // With nothing left running, each history is read together with the state that it belongs to.
    for (const { program } of stage.players) await program.kill();
    const found = await check(stage, people);
    violations.push(...found.violations);
    for (const violation of violations.slice(0, 30)) say(violation);
    say(`${list(counts)}\n  ${list(found.seen)}\n  ${violations.length} violations with seed ${seed}`);
    return violations.length === 0;
  }

  let passed = false;
  try {
    passed = await Promise.race([playAll(), interrupted]);
    return passed;
  } finally {
    leave.abort();
    await stage.close({ keep: !passed });
    if (!passed) say(`the programs' logs are in ${stage.folder}/logs`);
  }
}

const results = await Promise.allSettled(
  (options.database ? [options.database] : Object.keys(parts)).map(play),
);
for (const result of results) if (result.status === "rejected") console.error(result.reason);
process.exit(results.every((result) => result.status === "fulfilled" && result.value) ? 0 : 1);
