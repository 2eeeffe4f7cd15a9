import { LRUCache } from "lru-cache";
import { hasRole, type Role } from "../auth/roles.ts";
import { newSecret } from "../auth/secrets.ts";
import type { Store } from "../store/store.ts";

/** Who opened a preview, and the sign-in or token that they did it with. */
export type Visitor = { memberId: string; sessionId?: string; tokenId?: number };

type Pass<Preview> = { preview: Preview; origin: URL; visitor: Visitor };

const TICKET_MS = 5 * 60_000;

/**
 * A preview never sees the board's sign-in. A member gets a ticket there, in a link that works once, and the
 * preview's origin swaps it for a pass that opens nothing else.
 */
export class PreviewPasses<Preview> {
  readonly #store: Store;
  readonly #tickets = new LRUCache<string, Pass<Preview>>({ max: 1000, ttl: TICKET_MS });
  readonly #passes = new LRUCache<string, Pass<Preview>>({ max: 1000 });

  constructor(store: Store) {
    this.#store = store;
  }

  newTicket(pass: Pass<Preview>): string {
    const ticket = newSecret();
    this.#tickets.set(ticket, pass);
    return ticket;
  }

  redeem(ticket: string, host: string | undefined) {
    const pass = this.#tickets.get(ticket);
    if (!pass || pass.origin.host !== host) return undefined;
    this.#tickets.delete(ticket);
    const secret = newSecret();
    this.#passes.set(secret, pass);
    return { ...pass, secret };
  }

  /** The pass among these that is for this host, while its member may still act. */
  async check(secrets: string[], host: string | undefined): Promise<Pass<Preview> | undefined> {
    const pass = secrets.map((each) => this.#passes.get(each)).find((each) => each?.origin.host === host);
    return pass && (await this.mayVisit(pass.visitor)) ? pass : undefined;
  }

  async mayVisit({ memberId, sessionId, tokenId }: Visitor): Promise<boolean> {
    const { prisma } = this.#store.db;
    const member = await prisma.user.findUnique({ where: { id: memberId } });
    if (!member || !hasRole(member.role as Role, "member")) return false;
    const signIns = sessionId
      ? prisma.session.count({ where: { id: sessionId, expiresAt: { gt: new Date() } } })
      : prisma.apiToken.count({
          where: { id: tokenId, OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] },
        });
    return (await signIns) > 0;
  }
}
