import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createLoginLink } from "../server/auth/links.ts";
import { httpClient } from "./http-client.ts";
import { startServer } from "./server.ts";

export const PASSWORD = "correct horse battery";

/** Where the sign-in page sends a browser that opens this link. */
export const followed = ({ url }) => `/api/auth/link/${new URL(url).hash.slice(1)}`;

/** A server with `owner` signed in, and the ways to bring others in. */
export async function startTeam(options) {
  const { app, url, dataDir, databaseUrl } = await startServer(options);
  const client = (headers = {}) => httpClient(url, headers);
  const owner = client();
  await owner.get(await createLoginLink(app));

  async function invite(role) {
    return new URL((await owner.mutate("team.invite", { role })).url).hash.slice(1);
  }

  return {
    app,
    url,
    place: { dataDir, databaseUrl },
    owner,
    client,
    invite,
    configure: (yaml) => writeFileSync(join(app.dataDir, "config.yaml"), yaml),
    bearer: (token) => client({ authorization: `Bearer ${token}` }),
    /** A signed-in browser of a new member. */
    async join(name, role) {
      const browser = client();
      const { body } = await browser.post("/api/auth/join", {
        secret: await invite(role),
        name,
        password: PASSWORD,
      });
      return { ...browser, id: body.id };
    },
    /** A client with a new token of the member who is signed in to `browser`. */
    async tokenOf(browser, role, days = null) {
      const { id, token } = await browser.mutate("tokens.create", {
        name: "CI",
        role,
        expires_in_days: days,
      });
      return { ...client({ authorization: `Bearer ${token}` }), id, token };
    },
  };
}
