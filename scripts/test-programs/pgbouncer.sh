#!/bin/sh
# Installs PgBouncer, which a test puts in front of PostgreSQL.
set -eu
[ -x /usr/sbin/pgbouncer ] || "$(dirname "$0")/../install-debian.sh" pgbouncer
