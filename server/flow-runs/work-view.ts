import { hasEnded } from "../engine/state.ts";
import { mayHaveWork } from "../engine/steps.ts";
import type { PullStatus } from "../forges/replies.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import type { Store } from "../store/store.ts";
import { hasUnmergedWork } from "../workspace/workspace.ts";

type WorkView = {
  /** `status` is null until the forge has been read. */
  pull_request: { number: number; url: string; status: PullStatus | null } | null;
  /** It has ended with work on its branch that `land` can take. */
  unmerged: boolean;
};

export const noWork: WorkView = { pull_request: null, unmerged: false };

const select = {
  flowRunId: true,
  pullNumber: true,
  pullUrl: true,
  pullStatus: true,
  branch: true,
  saved: true,
  base: true,
  workBase: true,
  mergedWork: true,
};

/** What has become of the work of those flow runs that hold some. */
export async function workViews({ db }: Store, heads: FlowRunHead[]): Promise<Map<number, WorkView>> {
  const holders = new Map(
    heads.flatMap((head) => (mayHaveWork(head.flow) && !head.state.backlog ? [[head.id, head]] : [])),
  );
  const where = { flowRunId: { in: [...holders.keys()] } };
  const rows = holders.size > 0 ? await db.prisma.workspace.findMany({ where, select }) : [];
  return new Map(
    rows.map((row) => {
      const { flowRunId, pullNumber: number, pullUrl: url, pullStatus } = row;
      const head = holders.get(flowRunId);
      const pull_request =
        number !== null && url !== null ? { number, url, status: pullStatus as PullStatus | null } : null;
      const unmerged = head?.origin.type === "start" && hasEnded(head.state) && hasUnmergedWork(row);
      return [flowRunId, { pull_request, unmerged }];
    }),
  );
}
