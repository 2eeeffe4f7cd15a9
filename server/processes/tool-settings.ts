import { homedir } from "node:os";
import { join } from "node:path";
import type { Boundary } from "./boundary.ts";
import { hostsIn } from "./network/host-rules.ts";
import { configHome, textOf } from "./paths.ts";

type Env = Record<string, string | undefined>;

const registries = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "nodejs.org"],
  ...["pypi.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com"],
  ...["index.crates.io", "static.crates.io", "static.rust-lang.org", "proxy.golang.org", "sum.golang.org"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
  ...["rubygems.org", "index.rubygems.org", "repo.packagist.org", "api.nuget.org", "repo.hex.pm", "pub.dev"],
  ...["cdn.playwright.dev", "playwright.download.prss.microsoft.com"],
];

const mirrorVariable =
  /^(npm_config_(.+:)?registry|(COREPACK_NPM|YARN|BUN_CONFIG)_REGISTRY|YARN_NPM_REGISTRY_SERVER|(PIP|UV)_(EXTRA_|DEFAULT_)?INDEX(_URL)?|PIP_FIND_LINKS|GOPROXY|GOSUMDB|CARGO_REGISTRIES_\w+_INDEX|RUSTUP_DIST_SERVER)$/i;
const registryCredential =
  /^(npm_config_.*_(auth|authToken|password)|YARN_NPM_AUTH_\w+|CARGO_REGISTRIES_\w+_TOKEN|UV_INDEX_\w+_PASSWORD|COREPACK_NPM_(TOKEN|PASSWORD))$/i;
const credentialLine =
  /^.*((_auth\w*|password|token|npmAuthIdent|extraheader|cookiefile)["']?\s*[=:]|<password>).*$/gim;
const login = /(?<=:\/\/)[^/\s@]+@/g;
const proxyLine = /^\s*(https?[-_]?)?proxy\s*[=:].*$/gim;

/** Each package manager's settings: where they go in the private home, and where the user has them. */
export function packageSettings(env: Env): Record<string, string> {
  const inHome = (name: string) => join(homedir(), name);
  const config = configHome(env);
  const cargo = env.CARGO_HOME ?? inHome(".cargo");
  const plain = [".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".pip/pip.conf", ".m2/settings.xml"];
  const inConfig = ["pnpm/rc", "pnpm/config.yaml", "uv/uv.toml", "go/env"];
  return {
    ...Object.fromEntries(plain.map((name) => [name, inHome(name)])),
    ...Object.fromEntries(inConfig.map((name) => [`.config/${name}`, join(config, name)])),
    ".npmrc": env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig ?? inHome(".npmrc"),
    ".config/pip/pip.conf": env.PIP_CONFIG_FILE ?? join(config, "pip/pip.conf"),
    ".cargo/config.toml": join(cargo, "config.toml"),
    ".cargo/credentials.toml": join(cargo, "credentials.toml"),
  };
}

/** Variables that would point a tool away from the copies in the private home. */
export const settingsLocations = [
  ...["NPM_CONFIG_USERCONFIG", "npm_config_userconfig", "PIP_CONFIG_FILE", "CARGO_HOME", "GIT_CONFIG_GLOBAL"],
  ...["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "GOPATH"],
];

/** Copies of the user's settings for package managers and git, and the registries that those use. */
export function toolSettings({ installs, gitOnly }: Boundary, env: Env = process.env): Partial<Boundary> {
  if (gitOnly) return { homeFiles: asHomeFiles(gitSettings(env)) };
  const clean = (text: string) => (installs ? text : withoutCredentials(text));
  const files = Object.entries(packageSettings(env))
    // The sandbox's own proxy is the only one that can be reached.
    .map(([name, path]) => [name, textOf(path).replace(proxyLine, "")] as const)
    .filter(([, text]) => text);
  const mirrors = Object.entries(env).flatMap(([name, value]) =>
    value && mirrorVariable.test(name) ? [[name, value] as const] : [],
  );
  const texts = [...files, ...mirrors].map(([, text]) => text);
  const found = registrySettings([...texts, textOf("/etc/pip.conf"), textOf("/etc/npmrc")], installs);
  const copies = [...files.map(([name, text]) => [name, clean(text)] as const), ...gitSettings(env)];
  return {
    hosts: [...registries.flatMap((name) => [`${name}:443`, `${name}:80`]), ...found.hosts],
    env: [
      ...found.env,
      ...(installs ? Object.keys(env).filter((name) => registryCredential.test(name)) : []),
    ],
    read: texts.flatMap((text) => text.match(/(?<=^\s*(cafile|cert|cainfo)\s*=\s*"?)\/[^"\n]+/gm) ?? []),
    // It wraps pip to update pyenv's shims, which are read-only here, and would fail every install.
    hidden: [join(env.PYENV_ROOT ?? join(homedir(), ".pyenv"), "pyenv.d/exec/pip-rehash")],
    variables: Object.fromEntries(mirrors.map(([name, value]) => [name, clean(value)])),
    homeFiles: asHomeFiles(copies),
  };
}

/** The registries that settings name and, for an install, the variables that they take a login from. */
export function registrySettings(texts: string[], installs = false): Pick<Boundary, "hosts" | "env"> {
  const text = texts
    .join("\n")
    .replace(/^\s*[#;].*$|<!--[\s\S]*?-->|(xmlns[:\w]*|schemaLocation)="[^"]*"/gm, "");
  return { hosts: hostsIn(text), env: installs ? (text.match(/(?<=\$\{(env\.)?)\w+(?=[}?:-])/g) ?? []) : [] };
}

function asHomeFiles(copies: (readonly [string, string])[]): Boundary["homeFiles"] {
  return Object.fromEntries(copies.filter(([, text]) => text).map(([name, text]) => [name, { text }]));
}

function withoutCredentials(text: string): string {
  return text.replace(credentialLine, "").replace(login, "");
}

/** Git keeps the user's name and ignore rules. It cannot sign, since the keys are hidden. */
function gitSettings(env: Env): (readonly [string, string])[] {
  const folder = join(configHome(env), "git");
  const given = env.GIT_CONFIG_GLOBAL;
  const paths = given ? [given] : [join(folder, "config"), join(homedir(), ".gitconfig")];
  const text = withoutCredentials(paths.map(textOf).join("\n")).replace(proxyLine, "");
  const named = /^\s*excludesfile\s*=\s*"?([^"\n]+)/im.exec(text)?.[1]?.trim().replace(/^~/, homedir);
  const ours = "[commit]\ngpgSign = false\n[tag]\ngpgSign = false\n[core]\nexcludesFile = ~/.gitignore\n";
  const included = text.match(/(?<=^\s*path\s*=\s*"?(~\/)?)(?!.*\.\.)[\w.][\w./-]*/gm) ?? [];
  return [
    ...included.map((name) => [name, withoutCredentials(textOf(join(homedir(), name)))] as const),
    [".gitconfig", `${text}\n${ours}`],
    [".gitignore", textOf(named ?? join(folder, "ignore"))],
  ];
}
