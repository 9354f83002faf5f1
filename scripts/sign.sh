#!/usr/bin/env bash
# Signs IMAGE with the cosign key KEY, or without a key through Sigstore.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/image.sh

if ! command -v cosign >/dev/null; then
  echo "make sign needs cosign on PATH." >&2
  exit 1
fi

options=()
# Kubewarden verifies only the signature format that was the default before cosign 3.
help=$(cosign sign --help)
for flag in --new-bundle-format --use-signing-config; do
  if [[ $help == *"$flag"* ]]; then options+=("$flag=false"); fi
done
# A key needs no public log, which would publish that a private image exists.
if [[ -n ${KEY:-} ]]; then options+=("--key=$KEY" --tlog-upload=false); fi
if is_plain_http; then options+=(--allow-http-registry); fi
cosign sign "${options[@]}" "$image"
