import { setTimeout } from "node:timers/promises";
import { LEASE_SECONDS } from "../../server/runner/workers/lost-workers.ts";
import type { Random } from "./random.ts";
import type { Player, Stage } from "./stage.ts";
import { limitFileSize } from "./system.ts";

type Fault = (stage: Stage, player: Player, random: Random) => Promise<unknown>;

const fullDisk: Fault = async (_, { program: { pid } }, random) => {
  if (pid === undefined) return;
  limitFileSize(pid, 1);
  await setTimeout(random.between(1000, 3000));
  limitFileSize(pid, "unlimited");
};

const pause =
  (ms: number): Fault =>
  async (_, { program }) => {
    program.signal("SIGSTOP");
    await setTimeout(ms);
    program.signal("SIGCONT");
    // Time to find that it was given up, and to do harm if it can.
    await setTimeout(3000);
  };

const cutAtCommit =
  (delivered: boolean): Fault =>
  (_, { proxy }) =>
    Promise.race([proxy?.cutAtCommit(delivered), setTimeout(5000)]);

/** Besides the kills. Each is done once in a round, to one program or to the database. */
export const faults: Record<"sqlite" | "postgres", Record<string, Fault>> = {
  sqlite: { pauses: pause(2000), "full disks": fullDisk },
  postgres: {
    "pauses past the heartbeat": pause((LEASE_SECONDS + 8) * 1000),
    "cuts after COMMIT": cutAtCommit(true),
    "cuts before COMMIT": cutAtCommit(false),
    "cuts of every connection": async (_, { proxy }, random) => {
      const reconnect = proxy?.cutOff();
      await setTimeout(random.between(0, 4000));
      reconnect?.();
    },
    "full disks": fullDisk,
  },
};

/** A paused worker is given up only while the database stays up, so these come after the others. */
export const databaseFaults: Record<string, (stage: Stage, random: Random) => Promise<unknown>> = {
  "PostgreSQL restarts": async ({ cluster }, random) => cluster?.restart(random.pick(["fast", "immediate"])),
  "full disks under PostgreSQL": async ({ cluster }, random) => cluster?.fillDisk(random.between(500, 2000)),
};
