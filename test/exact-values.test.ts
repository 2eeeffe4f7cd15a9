import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { openReportTool } from "../server/agents/acp/report-tool.ts";
import { parseFlowWords } from "../server/flows/flow-command.ts";
import { parseFlow } from "../server/flows/parse-flow.ts";
import { startServer } from "./server.ts";

const BIG = "12345678901234567890";
const cause = expect.stringContaining(`${BIG} cannot be kept exactly`);
const echo = { args: { data: { type: "json" } }, steps: { echo: { set: { data: "{{ args.data }}" } } } };

test("a number that would be rounded is refused with the cause, wherever JSON comes in", async () => {
  const server = await startServer({
    flows: {
      echo,
      print: { steps: { print: { run: `echo '{"id": ${BIG}}'`, output: {} } } },
      report: { steps: { report: { prompt: "Find the id" } } },
    },
    script: [
      { when: "cannot be kept exactly", do: [{ report: { result: BIG } }] },
      { do: [{ say: `\`\`\`json\n{"result": ${BIG}}\n\`\`\`` }] },
    ],
  });
  const post = async (path, body, token = server.token) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const reply = await fetch(`${server.url}/api${path}`, { method: "POST", headers, body });
    return { status: reply.status, ...(await reply.json()) };
  };
  const start = `{"flow": "echo", "args": {"data": ${BIG}}}`;
  expect(await post("/flow-runs", start)).toMatchObject({ status: 400, message: cause });
  expect(await post("/flow-runs", '{"flow": "echo", "flow": "print"}')).toMatchObject({
    message: 'In the body, the key "flow" is given twice.',
  });
  const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "start_flow", "arguments": ${start}}}`;
  expect(await post("/mcp", call)).toMatchObject({ status: 400, message: cause });
  await server.waitAt(await server.start("print"), { cause: "failed", question: cause });
  await server.until(await server.start("report"), { status: "done", result: BIG });
});

test("so is one in typed arguments and in YAML", () => {
  const flows = [{ name: "f", args: { a: { type: "json" }, b: { type: "number" } } }];
  const tooExact = expect.stringContaining("cannot be kept exactly");
  expect(parseFlowWords(["f", `a=[${BIG}]`, `b=${BIG}`], flows).problems).toEqual([tooExact, tooExact]);
  for (const number of ["0x20000000000001", "1e-999", "0.1234567890123456789"]) {
    const { errors } = parseFlow(`description: D\nsteps:\n  a: { set: { n: ${number} } }`);
    expect(errors, number).toMatchObject([{ message: tooExact }]);
  }
});

test("so is one in a call of submit_result", async () => {
  const tool = await openReportTool({});
  onTestFinished(() => tool.close());
  const { command, args, env } = tool.mcpServer;
  const relay = spawn(command, args, {
    env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
  });
  async function submit(id, result) {
    const params = `{"name": "submit_result", "arguments": {"result": ${result}}}`;
    relay.stdin.write(`{"jsonrpc": "2.0", "id": ${id}, "method": "tools/call", "params": ${params}}\n`);
    await once(relay.stdout, "data");
    return tool.takeSubmitted();
  }
  expect(await submit(1, BIG)).toMatchObject({ message: cause });
  expect(await submit(2, `"${BIG}"`)).toEqual({ result: BIG });
});
