import { setTimeout } from "node:timers/promises";
import { databaseFaults, faults } from "./faults.ts";
import type { People } from "./people.ts";
import type { Random } from "./random.ts";
import type { Player, Stage } from "./stage.ts";
import { listProcesses } from "./system.ts";

/** With no fault and people at hand, a load this small that writes no event for so long is stuck. */
const STUCK_MS = 60_000;
const ORPHAN_MS = 10_000;

export type Round = { stage: Stage; people: People; random: Random; count(fault: string): void };

export async function bringUp({ program }: Player): Promise<void> {
  for (let tries = 0; !program.ready; tries++) {
    if (tries === 100) throw new Error("A program does not start. Its log says why.");
    if (program.pid === undefined) await program.start();
    if (!program.ready) await setTimeout(300);
  }
}

/** Does `work` to a program that no other fault has. */
async function withPlayer(
  { stage, random }: Round,
  work: (player: Player) => Promise<unknown>,
): Promise<void> {
  const free = () => stage.players.filter(({ program }) => !program.taken);
  while (free().length === 0) await setTimeout(50);
  const player = random.pick(free());
  player.program.taken = true;
  await bringUp(player);
  await work(player);
  player.program.taken = false;
}

async function killMany(round: Round, left: { kills: number }): Promise<void> {
  const { random, count } = round;
  while (left.kills-- > 0) {
    await setTimeout(random.between(100, 2000));
    await withPlayer(round, async (player) => {
      const { program } = player;
      await program.kill();
      count("kills");
      if (random.chance(0.1)) {
        const starting = program.start();
        await setTimeout(random.between(200, 1500));
        await program.kill();
        await starting;
        count("more kills soon after a start");
      }
      await bringUp(player);
    });
  }
}

/** Kills programs and injects each other fault, then lets the work finish with no restart. Returns the violations. */
export async function playRound(round: Round, kills: number): Promise<string[]> {
  const { stage, people, random, count } = round;
  people.finishing = false;
  const left = { kills };
  const others = Object.entries(faults[stage.store.db.dialect]).map(async ([name, fault]) => {
    await setTimeout(random.between(1000, 1000 + 300 * kills));
    await withPlayer(round, (player) => fault(stage, player, random));
    count(name);
  });
  const killers = stage.cluster ? [killMany(round, left), killMany(round, left)] : [killMany(round, left)];
  await Promise.all(others);
  for (const [name, fault] of stage.cluster ? Object.entries(databaseFaults) : []) {
    await fault(stage, random);
    count(name);
    await setTimeout(random.between(1000, 3000));
  }
  await Promise.all(killers);

  people.finishing = true;
  await Promise.all(stage.players.map(bringUp));
  const deaths = stage.players.flatMap(({ program }) => program.deaths.splice(0));
  return [...deaths, ...(await findStuck(stage)), ...(await findOrphans(stage))];
}

async function findStuck({ store: { db } }: Stage): Promise<string[]> {
  for (let [seen, since] = ["", Date.now()]; ; await setTimeout(500)) {
    const open = await db.prisma.flowRun.findMany({
      where: { lane: { not: "ended" } },
      select: { id: true, state: true },
      orderBy: { id: "asc" },
    });
    if (open.length === 0) return [];
    if (JSON.stringify(open) !== seen) [seen, since] = [JSON.stringify(open), Date.now()];
    if (Date.now() - since > STUCK_MS)
      return open.map(({ id, state }) => `flow run ${id}: it is stuck at ${state}`);
  }
}

async function findOrphans({ marks }: Stage): Promise<string[]> {
  for (const deadline = Date.now() + ORPHAN_MS; ; await setTimeout(250)) {
    const orphans = listProcesses().filter(({ command }) => marks.some((mark) => command.includes(mark)));
    if (orphans.length === 0 || Date.now() > deadline)
      return orphans.map(({ pid, command }) => `process ${pid} is orphaned: ${command.slice(-200)}`);
  }
}
