import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";
import type { McpServer, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { Json } from "../../flows/json.ts";
import { limits } from "../../limits.ts";
import { inexactJson } from "../../text/exact-json.ts";

/** Stdio is the one MCP transport that every ACP agent has. This joins it to the run's own port. */
const relay = [
  "const socket = require('node:net').connect(process.env.FLOW_REPORT_PORT, '127.0.0.1');",
  "socket.write(process.env.FLOW_REPORT_PASS);",
  "socket.on('close', () => process.exit());",
  "process.stdin.pipe(socket).pipe(process.stdout);",
].join(" ");

export type ReportTool = {
  mcpServer: McpServer;
  port: number;
  /** The input of the last call since this was last asked, or an error if reading it would have changed it. */
  takeSubmitted(): unknown;
  close(): void;
};

/** Serves `submit_result` for one run. Its port and pass open nothing else, and end with the run. */
export async function openReportTool(reportSchema: Json): Promise<ReportTool> {
  const pass = Buffer.from(randomBytes(24).toString("hex"));
  const sockets = new Set<Socket>();
  let submitted: unknown;

  const listener = createServer((socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket)).on("error", () => socket.destroy());
    socket.on("readable", function admit() {
      const given: Buffer | null = socket.read(pass.length);
      if (!given) return;
      socket.off("readable", admit);
      if (given.length !== pass.length || !timingSafeEqual(given, pass)) return void socket.destroy();
      serveTool(socket, reportSchema, (input) => {
        submitted = input;
      }).catch(() => socket.destroy());
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");

  const { port } = listener.address() as AddressInfo;

  return {
    port,
    mcpServer: {
      name: "flow",
      command: process.execPath,
      args: ["-e", relay],
      env: [
        { name: "FLOW_REPORT_PORT", value: String(port) },
        { name: "FLOW_REPORT_PASS", value: pass.toString() },
      ],
    },
    takeSubmitted() {
      const input = submitted;
      submitted = undefined;
      return input;
    },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

async function serveTool(socket: Socket, reportSchema: Json, submit: (input: unknown) => void) {
  const [{ Server }, { StdioServerTransport }, mcp] = await Promise.all([
    import("@modelcontextprotocol/sdk/server/index.js"),
    import("@modelcontextprotocol/sdk/server/stdio.js"),
    import("@modelcontextprotocol/sdk/types.js"),
  ]);
  const server = new Server({ name: "flow", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(mcp.ListToolsRequestSchema, () => ({
    tools: [
      {
        name: "submit_result",
        description: "Hands in your report. Call it once, when your work is done, and then end your turn.",
        inputSchema: toolInput(reportSchema),
        annotations: { readOnlyHint: true, openWorldHint: false },
        _meta: { "anthropic/alwaysLoad": true },
      },
    ],
  }));
  // The SDK parses each message itself, and would round a number or drop a duplicate key in silence.
  let inexact: Error | undefined;
  forEachLine(socket, (line) => {
    if (line.includes('"submit_result"')) inexact = inexactJson(line);
  });
  // The report is checked after the turn: a gate may take minutes, and must see the finished work.
  server.setRequestHandler(mcp.CallToolRequestSchema, ({ params }) => {
    if (params.name !== "submit_result") throw new Error(`There is no tool ${params.name}.`);
    submit(inexact ?? params.arguments ?? {});
    return { content: [{ type: "text", text: "Received. End your turn now." }] };
  });
  await server.connect(new StdioServerTransport(socket, socket));
  socket.resume();
}

function forEachLine(socket: Socket, take: (line: string) => void): void {
  const decoder = new StringDecoder();
  let line = "";
  socket.on("data", (chunk: Buffer) => {
    const [rest = "", ...later] = decoder.write(chunk).split("\n");
    line += rest;
    for (const start of later) {
      take(line);
      line = start;
    }
    if (line.length > 2 * limits.result) socket.destroy();
  });
}

const withProperties = z.looseObject({ properties: z.record(z.string(), z.looseObject({})).optional() });
const withForms = withProperties.extend({
  anyOf: z.array(withProperties).optional(),
  oneOf: z.array(withProperties).optional(),
});

/** Model providers refuse a tool whose input is a union, so its forms become one object. */
function toolInput(reportSchema: Json) {
  const { anyOf = [], oneOf = [], ...schema } = withForms.catch({}).parse(reportSchema);
  const byName = Map.groupBy(
    [schema, ...anyOf, ...oneOf].flatMap((form) => Object.entries(form.properties ?? {})),
    ([name]) => name,
  );
  const properties = [...byName].map(([name, forms]) => {
    const [first, ...others] = forms.map(([, property]) => property);
    return [name, others.length > 0 ? { anyOf: [first, ...others] } : first];
  });
  return { ...schema, type: "object" as const, properties: Object.fromEntries(properties) };
}

/** For an unrecognised agent. A command or an edit never passes, whatever its title. */
export function namesReportTool(call: ToolCallUpdate): boolean {
  const name = /^(?:mcp(?:__?|[.:/]))?flow(?:__?|[./]|: ?)submit_result$/;
  const runs = z.object({ command: z.unknown().refine(Boolean) }).safeParse(call.rawInput).success;
  const acts = runs || call.content?.some((part) => part.type === "diff") || call.locations?.length;
  return (call.kind ?? "other") === "other" && !acts && name.test(call.name ?? call.title ?? "");
}
