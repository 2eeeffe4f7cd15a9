#!/bin/sh
# Installs the Debian packages that are named, as root or through a sudo that asks for no password.
set -eu
command -v apt-get >/dev/null
[ "$(id -u)" = 0 ] && as_root= || as_root="sudo -n"
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
