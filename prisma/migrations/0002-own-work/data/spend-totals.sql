-- The sums that are now kept as spending is booked
INSERT INTO "DaySpend" ("day", "projectId", "flow", "usd", "unpriced", "estimated", "tokens", "ms")
SELECT "day", "projectId", "flow", SUM("usd"), SUM("unpriced"), 0, SUM("tokens"), SUM("ms") FROM "Spend" GROUP BY 1, 2, 3;
INSERT INTO "FlowRunSpend" ("flowRunId", "projectId", "day", "lastDay", "usd", "tokens", "ms")
SELECT "flowRunId", MAX("projectId"), MIN("day"), NULLIF(MAX("day"), MIN("day")), SUM("usd"), SUM("tokens"), SUM("ms")
FROM "Spend" WHERE "flowRunId" <> 0 GROUP BY 1;
INSERT INTO "Ledger" ("key", "usd", "unpriced", "uncounted", "tokens", "ms")
SELECT 'total:' || "projectId", SUM("usd"), SUM("unpriced"), SUM("unpriced"), SUM("tokens"), SUM("ms") FROM "Spend" GROUP BY "projectId";
