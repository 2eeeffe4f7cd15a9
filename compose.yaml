# Untested: no Docker engine was at hand where this was written. See docs/deploying.md.
#   PROJECT=/srv/shop POSTGRES_PASSWORD=$(openssl rand -hex 24) docker compose up --detach
# Keep that password: every later start needs the same one.

x-needs-you: &needs-you
  build:
    context: .
    args:
      AGENTS: ${AGENTS:-}
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgres://needs_you:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/needs_you
  # One volume, so that both have the same settings, flows, worktrees and agents' sign-ins.
  volumes:
    - home:/home/node
    - ${PROJECT:?Set PROJECT to a folder that user 1000 owns}:/project
  # For the sandbox, which makes user namespaces and mounts /proc.
  security_opt:
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined
  depends_on:
    postgres:
      condition: service_healthy

services:
  server:
    <<: *needs-you
    ports:
      - 127.0.0.1:4747:4747
    healthcheck:
      test:
        [CMD, node, -e, "fetch('http://127.0.0.1:4747/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]

  worker:
    <<: *needs-you
    command: [worker, --name, worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: needs_you
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=needs_you]
      interval: 5s

volumes:
  home:
  postgres:
