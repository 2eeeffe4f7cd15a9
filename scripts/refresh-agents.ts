// Rewrites the list of installable agents from the ACP registry: `node scripts/refresh-agents.ts [URL [FILE]]`.
import { writeFileSync } from "node:fs";
import { z } from "zod";
import { knownAgents } from "../server/agents/known/known-agents.ts";

const [
  address = "https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json",
  file = new URL("../server/agents/registry/registry.json", import.meta.url),
] = process.argv.slice(2);

const page = z
  .url({ protocol: /^https$/ })
  .optional()
  .catch(undefined);
const npmEntry = z.object({
  id: z.string().regex(/^[a-z][a-z0-9-]*$/),
  name: z.string(),
  license: z.string().default("proprietary"),
  website: page,
  repository: page,
  distribution: z.object({
    npx: z.object({
      package: z
        .string()
        .transform((spec) => spec.replace(/(?<=.)@[^/]*$/, ""))
        .pipe(z.string().regex(/^(@\w[\w.-]*\/)?\w[\w.-]*$/)),
      args: z.array(z.string()).default([]),
      env: z.record(z.string(), z.string()).default({}),
    }),
  }),
});

const response = await fetch(address);
if (!response.ok) throw new Error(`${address} answered with status ${response.status}.`);
const agents = z
  .object({ agents: z.array(z.unknown()) })
  .parse(await response.json())
  .agents.flatMap((entry) => npmEntry.safeParse(entry).data ?? [])
  .map(({ id, name, license, website, repository, distribution: { npx } }) => ({
    name: id,
    label: name,
    npmPackage: npx.package,
    args: npx.args,
    env: npx.env,
    license,
    website: website ?? repository ?? "https://agentclientprotocol.com",
  }))
  .filter(
    (agent) =>
      !knownAgents.some((known) => known.name === agent.name || known.npmPackage === agent.npmPackage),
  )
  .toSorted((a, b) => a.name.localeCompare(b.name, "en"));
if (agents.length === 0) throw new Error(`${address} lists no agent that installs from npm.`);

const source = "Facts from the ACP registry, https://github.com/agentclientprotocol/registry (Apache-2.0)";
writeFileSync(file, `${JSON.stringify({ source, agents }, null, 2)}\n`);
console.log(`Listed ${agents.length} agents.`);
