import { auditCsv } from "../auth/audit-csv.ts";
import type { Store } from "../store/store.ts";

export function auditDownload(store: Store): Response {
  const pages = auditCsv(store);
  const body = new ReadableStream({
    async pull(controller) {
      const page = await pages.next();
      if (page.done) controller.close();
      else controller.enqueue(page.value);
    },
  });
  return new Response(body, {
    headers: {
      "Content-Type": "text/csv; charset=utf-8",
      "Content-Disposition": 'attachment; filename="needs-you-audit.csv"',
    },
  });
}
