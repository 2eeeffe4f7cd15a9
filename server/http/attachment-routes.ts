import { readAttachment, saveAttachment } from "../attachments/attachments.ts";
import { Refusal } from "../errors.ts";
import { limits } from "../limits.ts";
import { json } from "./json.ts";
import type { Route } from "./route.ts";

export const attachmentRoutes: Route[] = [
  {
    method: "POST",
    path: "/api/attachments",
    docs: { tag: "messages", summary: "Upload a file, with its bytes as the body.", query: ["name"] },
    access: "member",
    body: { what: "An attachment", limit: limits.attachment },
    handle: async (c, { app }) =>
      json(await saveAttachment(app, c.req.query("name") ?? "", Buffer.from(await c.req.arrayBuffer()))),
  },
  {
    method: "GET",
    path: "/api/attachments/:id",
    docs: { tag: "messages", summary: "Download an attachment." },
    access: "viewer",
    async handle(c, { app }) {
      const file = await readAttachment(app, c.req.param("id") ?? "");
      if (!file) throw new Refusal("not_found", "There is no such attachment, or it has expired.");
      const name = encodeURIComponent(file.name).replace(
        /['()*]/g,
        (mark) => `%${mark.charCodeAt(0).toString(16)}`,
      );
      // Always a download, which an `img` can still show. Its name has no say in its type.
      return new Response(file.bytes, {
        headers: {
          "Content-Type": file.image ?? "application/octet-stream",
          "Content-Disposition": `attachment; filename*=UTF-8''${name}`,
          "Content-Security-Policy": "sandbox; default-src 'none'",
          "Cache-Control": "private, max-age=3600",
        },
      });
    },
  },
];
