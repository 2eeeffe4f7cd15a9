import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { type AppOptions, openApp } from "../server/app.ts";
import { listen } from "../server/http/listen.ts";
import { tempFolder } from "./git.ts";
import { startProxy } from "./proxy.ts";
import { restClient, type startServer } from "./server.ts";

/** A test that means something only on PostgreSQL. */
export const postgresTest = test.runIf(inject("postgresTemplate"));

/** Another process on the same database, as if on another machine: its data folder and its connections are its own. */
export async function addPeer(
  first: Awaited<ReturnType<typeof startServer>>,
  options: Partial<AppOptions> = {},
) {
  const dataDir = options.dataDir ?? tempFolder();
  if (dataDir !== first.dataDir) cpSync(join(first.dataDir, "config.yaml"), join(dataDir, "config.yaml"));
  const url = new URL(first.databaseUrl ?? "");
  const proxy = await startProxy(Number(url.port));
  url.port = String(proxy.port);
  const app = await openApp({
    projectDir: first.projectDir,
    runner: true,
    ...options,
    dataDir,
    databaseUrl: url.href,
  });
  const server = await listen(app, { host: "127.0.0.1", port: 0 });
  let stopping: Promise<void> | undefined;
  function stop() {
    stopping ??= server.close().then(app.close).then(proxy.close);
    return stopping;
  }
  onTestFinished(stop);

  /** Moves its last heartbeat a minute back, to spare the test the wait. */
  async function age() {
    const where = { name: options.worker?.name };
    await first.app.db.prisma.worker.updateMany({ where, data: { beatAt: new Date(Date.now() - 60_000) } });
  }
  return {
    ...restClient(server.url, first.token),
    app,
    proxy,
    dataDir,
    stop,
    age,
    /** Cuts it off until the others give it up. Gives the function that lets it back. */
    async lose() {
      const mend = proxy.cutOff();
      onTestFinished(mend);
      const state = async () => {
        await age();
        return (await first.api("/workers")).items.find(({ name }) => name === options.worker?.name).state;
      };
      await expect.poll(state).toBe("lost");
      return mend;
    },
  };
}
