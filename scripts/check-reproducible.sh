#!/usr/bin/env bash
# Builds HEAD from a clone and from a source archive, in other folders, and compares the bytes.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
clone=$scratch/clone archive="$scratch/a deeper/source archive"
git clone --quiet "file://$PWD" "$clone"
mkdir -p "$archive"
git archive HEAD | tar -x -C "$archive"

unset CARGO_TARGET_DIR MAKEFLAGS
for copy in "$clone" "$archive"; do
  make --silent --directory "$copy" annotated-policy.wasm
done
cmp "$clone/annotated-policy.wasm" "$archive/annotated-policy.wasm"
if grep --quiet --fixed-strings -e "$scratch" -e "${CARGO_HOME:-$HOME/.cargo}" -e "$(rustc --print sysroot)/lib" \
  "$clone/annotated-policy.wasm"; then
  echo "The module holds a path of the machine that built it." >&2
  exit 1
fi
echo "Both builds give $(sha256sum <"$clone/annotated-policy.wasm" | cut -d ' ' -f 1)"
