import { z } from "zod";
import { causeNames } from "../engine/waits.ts";
import { limits } from "../limits.ts";

/** The largest that both databases' integer columns hold. */
const MAX_ID = 2 ** 31 - 1;

export const id = z.int().min(0).max(MAX_ID);
export const cursor = z
  .string()
  .regex(/^\d{1,9}$/, "must be a next_cursor that the API gave")
  .transform(Number);
export const limit = (byDefault: number, max = 1000) => z.int().min(1).max(max).default(byDefault);
/** What people call a token, a device, a schedule or a webhook. */
export const label = z
  .string()
  .trim()
  .min(1)
  .regex(/^\P{Cc}{0,60}$/u, "must be one line of at most 60 characters");
export const title = z
  .string()
  .trim()
  .min(1)
  .max(limits.title, `must be at most ${limits.title} characters`)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be one line of text");
export const after = z
  .array(id)
  .max(limits.prerequisites, `must name at most ${limits.prerequisites} flow runs`)
  .describe("The flow runs that it waits for, and whose work it starts from.");
export const pausing = z.strictObject({ id, paused: z.boolean().default(true) });
export const project = z
  .union([id, z.string()], "must be a project's id or name")
  .describe("A project's id or name. Default: the one that `serve` was started in.");

export const anyProject = project.describe("A project's id or name. Default: all.").optional();

export const filterFields = {
  project: id.optional(),
  flow: z
    .string()
    .max(200)
    .regex(/^[^\0]*$/, "must be a flow's name")
    .optional(),
  cause: z.enum(causeNames).optional(),
  search: z.string().max(200).optional(),
};

export const usagePeriod = z.object({
  project: anyProject,
  days: z.int().min(1).max(366).default(30),
});

export const attachmentIds = z
  .array(z.string())
  .max(limits.attachments, `can be at most ${limits.attachments} files`)
  .describe("Ids from `POST /api/attachments?name=`, whose body is the file's bytes.")
  .optional();
