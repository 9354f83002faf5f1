#!/usr/bin/env bash
# Usage: conda-env.sh NAME PACKAGE...
# Installs conda-forge packages under .tools/NAME, once, and prints the folder of their programs.
set -euo pipefail

prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/$1"
shift
if [[ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Cannot install $*: micromamba is not on PATH. Install it, or install those yourself." >&2
    exit 1
  fi
  echo "Installing $* from conda-forge" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
fi
echo "$prefix/bin"
