import { type BrowserContext, test as base, expect, type Page } from "@playwright/test";
import { type Server, type ServerOptions, startServer } from "./server.ts";

export { expect } from "@playwright/test";
export { expectAccessible, screenshot } from "./looks.ts";

export const desktop = { viewport: { width: 1440, height: 900 } };
export const phone = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

type Fixtures = {
  /** Starts a server. Unless `signIn` is false, `page` is then on its board as `owner`. */
  serve(options?: ServerOptions & { signIn?: boolean }): Promise<Server>;
  /** Another member, on the board in a browser of their own. */
  addMember(server: Server, name: string, role?: "admin" | "member" | "viewer"): Promise<Page>;
};

export const test = base.extend<Fixtures>({
  ...desktop,

  async serve({ page }, use) {
    const servers: Server[] = [];
    const crashes: Error[] = [];
    page.on("pageerror", (error) => crashes.push(error));
    await use(async ({ signIn = true, ...options } = {}) => {
      const server = await startServer(options);
      servers.push(server);
      if (signIn) await page.goto(server.loginLink());
      return server;
    });
    await Promise.all(servers.map((server) => server.close()));
    expect(crashes).toEqual([]);
  },

  async addMember({ browser }, use) {
    const contexts: BrowserContext[] = [];
    await use(async (server, name, role = "member") => {
      const context = await browser.newContext();
      contexts.push(context);
      const secret = new URL((await server.api("/invites", { role })).url).hash.slice(1);
      const data = { secret, name, password: "a long enough password" };
      await expect(await context.request.post(`${server.url}/api/auth/join`, { data })).toBeOK();
      const page = await context.newPage();
      await page.goto(server.url);
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});
