import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parentPort } from "node:worker_threads";
import next from "next";
import { packageRoot } from "../package-files.ts";

const server = createServer({ keepAliveTimeout: 0 });
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = server.address() as AddressInfo;

const app = next({ dir: packageRoot, dev: false, hostname: "127.0.0.1", port });
await app.prepare();
server.on("request", app.getRequestHandler());
parentPort?.postMessage(port);
