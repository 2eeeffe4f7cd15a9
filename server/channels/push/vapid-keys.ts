import type { Store } from "../../store/store.ts";

type Keys = { publicKey: string; privateKey: string };

const where = { key: "vapid-keys" };

/** The pair that identifies this server to push services. It is made when first needed, and kept. */
export async function vapidKeys({ db: { prisma } }: Store): Promise<Keys> {
  const known = await prisma.serverValue.findUnique({ where });
  if (known) return JSON.parse(known.value);
  const { generateVAPIDKeys } = await import("web-push");
  const create = { ...where, value: JSON.stringify(generateVAPIDKeys()) };
  return JSON.parse((await prisma.serverValue.upsert({ where, create, update: where })).value);
}
