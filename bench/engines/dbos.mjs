import { DBOS } from "@dbos-inc/dbos-sdk";
import pg from "pg";
import { events, PG_SETTINGS_SQL, payload, question } from "../common.mjs";

export async function open({ pgUrl, onStep, onAnswered }) {
  const asked = events();
  const finished = events();

  const chain = DBOS.registerWorkflow(
    async (total) => {
      for (let n = 1; n <= total; n++) {
        await DBOS.runStep(
          async () => {
            onStep();
            return payload(n);
          },
          { name: "work" },
        );
      }
    },
    { name: "chain" },
  );

  const human = DBOS.registerWorkflow(
    async (id) => {
      await DBOS.runStep(async () => payload(0), { name: "before" });
      await DBOS.setEvent("question", question(id));
      asked.fire(id);
      const reply = await DBOS.recv("reply", 24 * 3600);
      await DBOS.runStep(
        async () => {
          onAnswered(id, reply);
          return payload(1);
        },
        { name: "after" },
      );
    },
    { name: "human" },
  );

  DBOS.setConfig({
    name: "peers",
    systemDatabaseUrl: pgUrl,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: "error",
  });
  await DBOS.launch();

  // Runs start directly, not through a DBOS queue, which would add polling.
  const start = (workflow, id, input) => DBOS.startWorkflow(workflow, { workflowID: id })(input);

  return {
    async settings() {
      const pool = new pg.Pool({ connectionString: pgUrl });
      return (await pool.query(PG_SETTINGS_SQL).finally(() => pool.end())).rows[0];
    },
    chain: async (id, total) => (await start(chain, id, total)).getResult(),
    async park(id) {
      const parked = asked.wait(id);
      (await start(human, id, id)).getResult().then(() => finished.fire(id));
      await parked;
    },
    answer: (id, reply) => Promise.all([finished.wait(id), DBOS.send(id, reply, "reply")]),
    // PENDING covers running as well as waiting; here every such run is waiting.
    async inbox(limit) {
      const runs = await DBOS.listWorkflows({
        workflowName: "human",
        status: "PENDING",
        limit,
        loadInput: false,
        loadOutput: false,
      });
      return Promise.all(
        runs.map(async ({ workflowID: id }) => ({ id, question: await DBOS.getEvent(id, "question", 0) })),
      );
    },
  };
}
