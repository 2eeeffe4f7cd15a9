import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { type Script, scriptedAgent, testAccess } from "./agent-script.ts";

export type SiteOptions = {
  /** The project's flows by name, as YAML or as objects. An object needs no description. */
  flows?: Record<string, string | object>;
  files?: Record<string, string>;
  /** Makes the project a git repository, with its files in one commit. */
  git?: boolean;
  /** What the default agent, `scripted`, does. */
  script?: Script;
  /** Loopback mocks that steps connect to, such as "127.0.0.1:5432". */
  hosts?: string[];
  /** Laid over the default config.yaml. */
  settings?: object;
};

function write(path: string, content: string | object) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : stringify(content));
}

/** Fills a data folder and a project for a server to run on. For vitest and Playwright alike. */
export function writeSite(
  { dataDir, projectDir }: { dataDir: string; projectDir: string },
  options: SiteOptions,
) {
  const agent = scriptedAgent(options.script ?? []);
  const writeFlow = (name: string, flow: string | object) =>
    write(
      join(projectDir, ".needs-you/flows", `${name}.yaml`),
      typeof flow === "string" ? flow : { description: `The flow ${name}`, ...flow },
    );

  write(join(dataDir, "config.yaml"), {
    agents: { scripted: { command: agent.command } },
    default_agent: "scripted",
    access: testAccess(options.hosts),
    ...options.settings,
  });
  for (const [name, text] of Object.entries({ "README.md": "A shop\n", ...options.files }))
    write(join(projectDir, name), text);
  for (const [name, flow] of Object.entries(options.flows ?? {})) writeFlow(name, flow);
  if (options.git) {
    const identity = "-c user.name=Test -c user.email=test@example.com -c commit.gpgSign=false";
    for (const command of ["init --initial-branch=main", "add --all", "commit --message=Start"]) {
      execFileSync("git", `${identity} ${command}`.split(" "), { cwd: projectDir, stdio: "pipe" });
    }
  }
  return { dataDir, projectDir, agent, writeFlow };
}
