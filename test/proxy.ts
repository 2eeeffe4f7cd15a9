import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type DatabaseProxy = Awaited<ReturnType<typeof startProxy>>;

/** A loopback TCP proxy in front of PostgreSQL, whose connections can be cut at the worst moments. */
export async function startProxy(target: number) {
  const sockets = new Set<Socket>();
  let atCommit: { delivered: boolean; done(): void } | undefined;
  let refusing = false;

  const server = createServer({ noDelay: true }, (client) => {
    if (refusing) return client.destroy();
    const database = connect({ port: target, host: "127.0.0.1", noDelay: true });
    let wroteHistory = false;
    for (const socket of [client, database]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    }
    client.on("close", () => database.end().resume());
    database.on("close", () => client.destroy()).pipe(client);
    client.on("data", (chunk) => {
      // Each event of history has this field, so only a flow run's commit is cut.
      wroteHistory = !chunk.includes("BEGIN\0") && (wroteHistory || chunk.includes('"transition":'));
      const cut = wroteHistory && chunk.includes("COMMIT\0") ? atCommit : undefined;
      if (cut?.delivered !== false) database.write(chunk);
      if (!cut) return;
      atCommit = undefined;
      client.destroy();
      cut.done();
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  function cut() {
    for (const socket of sockets) socket.destroy();
  }
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    /** Cuts every connection, and takes no new one until the function that it gives is called. */
    cutOff() {
      refusing = true;
      cut();
      return () => {
        refusing = false;
      };
    },
    /** Cuts the next commit's connection, just after or just before PostgreSQL gets its COMMIT. */
    cutAtCommit: (delivered: boolean) =>
      new Promise<void>((done) => {
        atCommit = { delivered, done };
      }),
    async close() {
      cut();
      await once(server.close(), "close");
    },
  };
}
