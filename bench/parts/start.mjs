// What a workspace costs: from a start to its first command, and for each further step.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bubblewrapProbe } from "../../server/processes/bubblewrap.ts";
import { listSpares } from "../../server/workspace/spares/spares.ts";
import { runProgram } from "../../test/serve.ts";
import { timed } from "../common.mjs";
import { bounded, growth, inTurns } from "../product/figures.mjs";
import { newSite, serve } from "../product/server.mjs";

const STEPS = 20;
const BURST = 10;
const SPARES_LIMIT_MS = 300_000;

const now = { run: "echo $EPOCHREALTIME" };
const repeated = (run) => ({
  steps: {
    first: now,
    ...Object.fromEntries(Array.from({ length: STEPS - 1 }, (_, index) => [`s${index}`, { run }])),
    last: now,
    both: { run: "cat", stdin: "{{ steps.first.result }} {{ steps.last.result }}" },
  },
});
const flows = {
  one: { steps: { first: now } },
  reading: repeated("true"),
  writing: repeated("echo more >> notes.txt"),
};

const git = (cwd, ...args) =>
  execFileSync(
    "git",
    ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args],
    {
      cwd,
      stdio: "ignore",
    },
  );

function writeMany(folder, count, nameOf) {
  for (let index = 0; index < count; index++) {
    const file = join(folder, nameOf(index));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `export const value = ${index};\n`.repeat(20));
  }
}

function generated(files, packages) {
  return (folder) => {
    git(folder, "init", "--initial-branch=main");
    writeFileSync(join(folder, ".gitignore"), "node_modules/\n");
    writeMany(folder, files, (index) => `src/part-${Math.floor(index / 30)}/file-${index}.js`);
    writeMany(
      folder,
      packages * 20,
      (index) => `node_modules/package-${index % packages}/lib/file-${index}.js`,
    );
    git(folder, "add", "--all");
    git(folder, "commit", "--message=Start");
    git(folder, "gc");
  };
}

function cloned(repository) {
  return (folder) => {
    git(folder, "init");
    git(folder, "pull", repository, "HEAD");
  };
}

const usual = [
  {
    name: "30,000 files",
    fill: generated(30_000, 0),
    setup: "sleep 3; mkdir node_modules",
    most: 0.4,
    spares: 3,
  },
  {
    name: "600 files, 400 packages unpacked",
    fill(folder) {
      generated(600, 400)(folder);
      execFileSync("tar", ["-cf", "packages.tar", "node_modules"], { cwd: folder });
    },
    setup: 'tar -xf "$PROJECT_DIR/packages.tar" --no-same-owner',
    most: 2.5,
    spares: 3,
    startsOnly: true,
  },
  {
    name: "600 files, 400 packages copied",
    fill: generated(600, 400),
    setup: 'cp -R "$PROJECT_DIR/node_modules" .',
    most: 2.5,
    spares: BURST,
  },
];

async function measure({ name, fill, setup, most, spares, startsOnly }, { scratch, repeat }) {
  const site = newSite(scratch, { settings: { access: {}, concurrency: BURST, spare_worktrees: spares } });
  rmSync(join(site.projectDir, "README.md"));
  fill(site.projectDir);
  for (const [flow, steps] of Object.entries(flows)) site.writeFlow(flow, steps);
  await using server = await serve(site);
  const setProject = (...words) => runProgram(["project", "set", "shop", "--data", site.dataDir, ...words]);
  setProject("--setup", setup);

  const resultOf = async (flow) => (await server.api(`/flow-runs/${await server.finish(flow)}`)).result;
  async function untilFirstCommand() {
    const start = Date.now();
    return Number(await resultOf("one")) * 1000 - start;
  }
  /** Nothing is measured while the server prepares spares. */
  async function untilRested() {
    const deadline = Date.now() + SPARES_LIMIT_MS;
    while (listSpares(site).length < spares) {
      assert(Date.now() < deadline, "The server prepared too few spares.");
      await sleep(200);
    }
  }
  async function worktreeAdd() {
    const folder = mkdtempSync(join(scratch, "bare-"));
    const ms = await timed(() => git(site.projectDir, "worktree", "add", "--detach", folder));
    git(site.projectDir, "worktree", "remove", "--force", folder);
    return ms;
  }
  const bareStep = () =>
    timed(() => {
      git(site.projectDir, "status");
      execFileSync("bwrap", bubblewrapProbe());
    });
  const furtherStep = (flow) => async () => {
    const [first, last] = (await resultOf(flow)).split(" ");
    return ((last - first) * 1000) / STEPS;
  };
  const burst = async () =>
    Math.max(...(await Promise.all(Array.from({ length: BURST }, untilFirstCommand))));
  const rested = (sample) => untilRested().then(sample);

  const rows = {
    [`${name}: ms to the first command of the first start`]: bounded(await untilFirstCommand()),
  };
  const starts = await inTurns([worktreeAdd, untilFirstCommand], rested, { samples: repeat });
  rows[`${name}: ms for git worktree add, and to the first command`] = growth(starts, most);
  if (startsOnly) return rows;
  const ready = spares >= BURST && (await rested(burst));
  // From here on there are no spares, so nothing runs beside what is measured.
  setProject("--setup-every-time");
  if (ready)
    rows[`${name}: ms for ten set-ups, and for ten starts, at once`] = growth([await burst(), ready], 0.33);
  const [bare, reading, writing] = await inTurns(
    [bareStep, furtherStep("reading"), furtherStep("writing")],
    (sample) => sample(),
    {
      samples: Math.ceil(repeat / 2),
    },
  );
  rows[`${name}: ms for git status and a sandbox, and for a further step`] = growth([bare, reading], 3);
  rows[`${name}: the same, for a step that changes a file`] = growth([bare, writing], 3);
  return rows;
}

export async function start(options) {
  const { repository, setup = "true" } = options;
  const subjects = repository
    ? [{ name: "yours", fill: cloned(repository), setup, most: 2.5, spares: 2 }]
    : usual;
  const rows = {};
  for (const subject of subjects) Object.assign(rows, await measure(subject, options));
  return rows;
}
