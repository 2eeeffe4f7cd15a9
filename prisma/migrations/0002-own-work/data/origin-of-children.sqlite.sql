-- A child's place among its siblings, which its start key used to tell
UPDATE "FlowRun" SET "origin" = '{"type":"child","index":' || substr("startKey", 7 + instr(substr("startKey", 7), ':'))
  || CASE WHEN "flow" LIKE '% (trial)%' THEN ',"trial":true}' ELSE '}' END
WHERE "parentId" IS NOT NULL;
