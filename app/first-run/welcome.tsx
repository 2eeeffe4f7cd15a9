import type { Outputs } from "../client/api";
import { useMe } from "../client/me";
import { CopyButton } from "../ui/copy-button";
import { Markdown } from "../ui/markdown";
import { DemoButton } from "./demo-button";

export type Agents = Outputs["setup"]["agents"]["items"];

export function Welcome({ agents }: { agents: Agents }) {
  const { isAdmin } = useMe();
  return (
    <>
      <div className="card flex flex-col items-start gap-2 p-4">
        <h3 className="text-base font-semibold">See it work in a minute</h3>
        <p className="text-muted">
          In the demo, a scripted agent mends failing tests in a small git repository of its own. It uses no
          model, and brings you a question, a run limit and a proposed stop.{" "}
          {!isAdmin && "An admin can start it here."}
        </p>
        <DemoButton variant="primary" />
      </div>
      <div className="card flex flex-col gap-2 p-4">
        <h3 className="text-base font-semibold">Connect an agent</h3>
        <p className="text-muted">
          No agent is ready on the server. Set up one of these, and this page will notice. Any other ACP agent
          goes under “agents” in config.yaml.
        </p>
        <ul className="divide-y">
          {agents.map(({ name, label, fix }) => (
            <li key={name} className="py-2.5 last:pb-0">
              <p className="font-medium">{label}</p>
              <Fix text={fix ?? ""} />
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}

/** Advice that ends in a command gets it on a line of its own, ready to copy. */
function Fix({ text }: { text: string }) {
  const [, advice = text, command] = /^(.*) Run `([^`]+)`\.$/.exec(text) ?? [];
  return (
    <>
      <Markdown className="text-muted [&_code]:text-ink">{advice}</Markdown>
      {command && (
        <div className="mt-1.5 flex items-center rounded-md bg-subtle pr-1">
          <code className="code-block flex-1">{command}</code>
          <CopyButton variant="ghost" square text={command} />
        </div>
      )}
    </>
  );
}
