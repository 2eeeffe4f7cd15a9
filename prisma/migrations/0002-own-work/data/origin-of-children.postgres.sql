-- A child's place among its siblings, which its start key used to tell
UPDATE "FlowRun" SET "origin" = '{"type":"child","index":' || split_part("startKey", ':', 3)
  || CASE WHEN "flow" LIKE '% (trial)%' THEN ',"trial":true}' ELSE '}' END
WHERE "parentId" IS NOT NULL;
