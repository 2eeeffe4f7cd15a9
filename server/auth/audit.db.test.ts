import { expect, test } from "vitest";
import { startTeam } from "../../test/team.ts";
import { recordAudit } from "./audit.ts";

test("sign-ins and changes to the team are recorded with who made them, for admins alone", async () => {
  const { owner, join, client } = await startTeam();
  const ana = await join("Ana", "viewer");
  await client().post("/api/auth/sign-in", { name: "a mistyped password", password: "x" });
  await owner.mutate("team.changeRole", { id: ana.id, role: "member" });

  const { items } = (await owner.get("/api/audit")).body;

  expect(items.map(({ actor, action }) => `${actor} ${action}`).toReversed()).toEqual([
    "command line token_created",
    "owner signed_in",
    "owner invite_created",
    "Ana member_joined",
    "Ana signed_in",
    "unknown sign_in_failed",
    "owner role_changed",
  ]);
  expect(items[0].detail).toBe("Ana: from viewer to member");
  for (const path of ["/api/audit", "/api/audit.csv"]) expect((await ana.get(path)).status).toBe(403);
});

test("the pages and the export each hold every entry once", async () => {
  const { app, owner } = await startTeam();
  const entry = { at: new Date(), actorName: "Ana", action: "answer", flowRunId: 7, detail: "" };
  await app.db.prisma.auditEntry.createMany({ data: Array(2498).fill(entry) });

  const ids = [];
  for (let cursor = ""; cursor !== null; ) {
    const { body } = await owner.get(`/api/audit?limit=500&cursor=${cursor}`);
    ids.push(...body.items.map((item) => item.id));
    cursor = body.next_cursor;
  }
  const [header, ...rows] = (await owner.get("/api/audit.csv")).body.trim().split("\r\n");

  expect(new Set(ids).size).toBe(2500);
  expect(header).toBe('"id","at","actor","action","flow_run_id","detail"');
  expect(rows.map((row) => Number.parseInt(row, 10))).toEqual(ids);
});

test.each([
  ['=HYPERLINK("x")', `"'=HYPERLINK(""x"")"`],
  ["@SUM(1)", `"'@SUM(1)"`],
  ["a;=1+1\n-2", '"a;=1+1\n-2"'],
])("the export keeps %j as text in a spreadsheet", async (detail, cell) => {
  const { app, owner } = await startTeam();
  await recordAudit(app, { name: "Ana" }, "answer", detail);

  expect((await owner.get("/api/audit.csv")).body).toContain(`"answer",,${cell}\r\n`);
});
