import { existsSync } from "node:fs";
import { mkdir, realpath, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Project } from "../store/generated/sqlite/client.ts";
import type { Store } from "../store/store.ts";
import { gitScript } from "../workspace/git/git.ts";
import { inTurn } from "../workspace/in-turn.ts";
import { demoFiles } from "./demo-files.ts";

const commitOnce = `
git init --quiet --initial-branch=main --template=
git rev-parse --quiet --verify HEAD && exit
git add --force .
git -c user.name="Needs You" -c user.email=needs-you@localhost commit --quiet --message="Add the café's till"`;

/** Makes the demo's repository and project, or whatever of them is missing. Its flow is named `demo`. */
export async function createDemo(store: Store): Promise<Project> {
  const path = join(await realpath(store.dataDir), "demo");
  return inTurn(path, async () => {
    for (const [name, content] of Object.entries(demoFiles)) {
      const file = join(path, name);
      await mkdir(dirname(file), { recursive: true });
      if (!existsSync(file)) await writeFile(file, content, { flag: "wx" });
    }
    await gitScript({ store, cwd: path }, commitOnce);

    const projects = store.db.prisma.project;
    let name = "demo";
    for (let count = 2; await projects.count({ where: { name, path: { not: path } } }); count++)
      name = `demo-${count}`;
    return projects.upsert({
      where: { path },
      create: { name, path, demo: true },
      update: { demo: true, removedAt: null },
    });
  });
}
