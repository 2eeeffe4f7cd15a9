import { expect, test } from "vitest";
import { processEnvironment } from "./environment.ts";

const rules = { sandbox: "required", env: [], secrets: ["t0ken"] };
const set = (names: string) => Object.fromEntries(names.split(/\s+/).map((name) => [name, "x"]));

const credentials = {
  ...set("ANTHROPIC_API_KEY SHOP_API_TOKEN AWS_PROFILE AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID db_password"),
  ...set(
    "SSH_AUTH_SOCK MYSQL_PWD SHOPTOKEN STRIPE_KEY GOOGLE_APPLICATION_CREDENTIALS npm_config__authToken PGPASSWORD",
  ),
  CACHE_URL: "redis://:hush@cache.test",
};
const servers = { ...set("NEEDS_YOU_TOKEN BETTER_AUTH_SECRET GH_TOKEN NODE_ENV GIT_DIR"), MY_FORGE: "t0ken" };
const ordinary =
  set(`PGHOST PGTZ npm_config_registry npm_config_prefix NEXT_TELEMETRY_DISABLED NEEDS_YOU_LOG_LEVEL
  TURBOPACK KEYBOARD MAX_TOKENS GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 AWS_REGION OLDPWD`);
const source = { ...credentials, ...servers, ...ordinary };

test("credentials are withheld, and every other variable is kept whatever its prefix", () => {
  expect(processEnvironment(rules, source)).toEqual(ordinary);
});

test("a grant passes a credential on", () => {
  const env = ["AWS_PROFILE", "GH_TOKEN", "NODE_ENV"];
  expect(processEnvironment({ ...rules, env }, source)).toEqual({ ...ordinary, ...set(env.join(" ")) });
});

test("with the sandbox off, only the server's own secrets are withheld", () => {
  const off = { ...rules, sandbox: "off" };
  expect(processEnvironment(off, source)).toEqual({ ...credentials, ...ordinary });
  expect(processEnvironment(off, set("DATABASE_URL PGPASSWORD PGTZ"))).toEqual({ PGTZ: "x" });
});

test.each(["start", "npx"])("what npm added to start the server is removed (%s)", (event) => {
  const env = processEnvironment(rules, {
    ...set("npm_package_name npm_config_local_prefix npm_config_registry INIT_CWD"),
    npm_lifecycle_event: event,
    PATH: "/app/node_modules/.bin:/usr/bin",
  });
  expect(env).toEqual({ npm_config_registry: "x", PATH: "/usr/bin:/app/node_modules/.bin" });
});
