import { Folded } from "../ui/folded";
import { loadLater } from "../ui/load-later";
import { Approval, Request } from "./request";
import type { Waiting } from "./waiting";

const Ansi = loadLater(async () => (await import("../ui/ansi")).Ansi);
const Rounds = loadLater(async () => (await import("./rounds")).Rounds);

const Remedies = loadLater(async () => (await import("./remedies")).Remedies);

/** What a person needs to see beside the question. */
export function WaitDetail({ flowRun }: { flowRun: Waiting }) {
  const { cause } = flowRun.needs_you;
  return (
    <>
      {cause === "run_limit" ? <Rounds flowRun={flowRun} /> : <Detail flowRun={flowRun} />}
      {cause === "failed" && <Remedies flowRun={flowRun} />}
    </>
  );
}

function Detail({ flowRun }: { flowRun: Waiting }) {
  const { cause, detail } = flowRun.needs_you;
  switch (detail?.type) {
    case "output":
      return (
        <Folded end={cause === "failed"}>
          <pre className="code-block">
            <Ansi>{detail.text}</Ansi>
          </pre>
        </Folded>
      );
    case "permission":
      return <Request id={flowRun.id} request={detail.request} />;
    case "start":
    case "save":
      return <Approval detail={detail} />;
    case "budget":
    case undefined:
      return null;
  }
}
