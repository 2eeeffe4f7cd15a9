import { z } from "zod";

export const workerName = z
  .string()
  .regex(/^[\w.-]{1,64}$/, "A name is 1 to 64 letters, digits, dots, dashes or underscores.");

export const workerLabels = z
  .array(
    z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[\w.-]{1,32}$/, "A label is 1 to 32 letters, digits, dots, dashes or underscores."),
  )
  .max(20, "There may be 20 labels at most.")
  .overwrite((labels) => [...new Set(labels)]);

const range = "The limit is a whole number from 1 to 1,000.";
export const workerConcurrency = z.int(range).min(1, range).max(1000, range);
