import type { DataFolder } from "../../settings/settings.ts";
import { inProject } from "../workspace.ts";
import { gitScript } from "./git.ts";

/** The variables that make a commit the project's user's. */
export async function identityOf(
  store: DataFolder,
  project: { gitDir: string },
): Promise<Record<string, string>> {
  const script = 'echo "$(git config user.name)"; echo "$(git config user.email)"';
  const [name, email] = (await gitScript(inProject(store, project), script)).split("\n");
  const { env } = process;
  const variables = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, env[`GIT_${role}_NAME`] || name || "Needs You"],
    [`GIT_${role}_EMAIL`, env[`GIT_${role}_EMAIL`] || email || env.EMAIL || "needs-you@localhost"],
  ]);
  return Object.fromEntries(variables);
}
