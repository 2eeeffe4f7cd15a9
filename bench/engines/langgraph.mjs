import { join } from "node:path";
import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { PG_SETTINGS_SQL, payload, question, sqliteSettings } from "../common.mjs";

// The library cannot list interrupted threads, so the inbox is our own SQL over its tables.
const inboxSql = (table, column, limit) => `
  SELECT w.thread_id, w.${column} AS value FROM ${table} w
  WHERE w.channel = '__interrupt__' AND NOT EXISTS (
    SELECT 1 FROM checkpoints c WHERE c.thread_id = w.thread_id
      AND c.checkpoint_ns = w.checkpoint_ns AND c.checkpoint_id > w.checkpoint_id)
  ORDER BY w.checkpoint_id LIMIT ${limit}`;

async function sqliteStore({ dir, synchronous }) {
  const { SqliteSaver } = await import("@langchain/langgraph-checkpoint-sqlite");
  const saver = SqliteSaver.fromConnString(join(dir, "langgraph.db"));
  saver.setup();
  if (synchronous) saver.db.pragma(`synchronous = ${synchronous}`);
  return {
    saver,
    settings: () => sqliteSettings((sql) => saver.db.prepare(sql).get()),
    waiting: async (limit) => saver.db.prepare(inboxSql("writes", "value", limit)).all(),
  };
}

async function pgStore({ pgUrl }) {
  const { PostgresSaver } = await import("@langchain/langgraph-checkpoint-postgres");
  const saver = PostgresSaver.fromConnString(pgUrl);
  await saver.setup();
  const rows = async (sql) => (await saver.pool.query(sql)).rows;
  return {
    saver,
    settings: async () => (await rows(PG_SETTINGS_SQL))[0],
    waiting: (limit) => rows(inboxSql("checkpoint_writes", "blob", limit)),
  };
}

export async function open(options) {
  const { onStep, onAnswered } = options;
  const store = await (options.store === "pg" ? pgStore : sqliteStore)(options);
  const State = Annotation.Root({ total: Annotation(), out: Annotation(), reply: Annotation() });
  const config = (id) => ({ configurable: { thread_id: id }, durability: "sync", recursionLimit: 1000 });
  const idOf = (runtime) => runtime.configurable.thread_id;

  // One node looping on itself: a checkpoint per step, without the per-node state of a long chain.
  const chain = new StateGraph(State)
    .addNode("work", (state) => {
      onStep();
      return { out: payload((state.out?.n ?? 0) + 1) };
    })
    .addEdge(START, "work")
    .addConditionalEdges("work", (state) => (state.out.n < state.total ? "work" : END))
    .compile({ checkpointer: store.saver });

  const human = new StateGraph(State)
    .addNode("before", () => ({ out: payload(0) }))
    .addNode("ask", (_, runtime) => ({ reply: interrupt(question(idOf(runtime))) }))
    .addNode("after", (state, runtime) => {
      onAnswered(idOf(runtime), state.reply);
      return { out: payload(1) };
    })
    .addEdge(START, "before")
    .addEdge("before", "ask")
    .addEdge("ask", "after")
    .addEdge("after", END)
    .compile({ checkpointer: store.saver });

  return {
    settings: store.settings,
    chain: (id, total) => chain.invoke({ total }, config(id)),
    park: (id) => human.invoke({ total: 0 }, config(id)),
    answer: (id, reply) => human.invoke(new Command({ resume: reply }), config(id)),
    inbox: async (limit) =>
      (await store.waiting(limit)).map((row) => ({
        id: row.thread_id,
        question: [JSON.parse(row.value.toString())].flat()[0].value,
      })),
  };
}
