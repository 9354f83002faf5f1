#!/usr/bin/env bash
# Publishes annotated-policy.wasm as IMAGE, and prints its address by digest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/image.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if command -v oras >/dev/null; then
  printf '{}' >"$scratch/config.json"
  cp annotated-policy.wasm "$scratch"
  options=(--plain-http=false)
  if is_plain_http; then options=(--plain-http); fi
  # oras would stamp the time, and the same module would get a new digest with every push.
  output=$(cd "$scratch" && oras push "${options[@]}" \
    --annotation org.opencontainers.image.created=1970-01-01T00:00:00Z \
    --config config.json:application/vnd.wasm.config.v1+json \
    "$image" annotated-policy.wasm:application/vnd.wasm.content.layer.v1+wasm)
elif command -v kwctl >/dev/null; then
  options=(--output json)
  if is_plain_http; then
    printf '{"insecure_sources": ["%s"]}' "${image%%/*}" >"$scratch/sources.yaml"
    options+=(--sources-path "$scratch/sources.yaml")
  fi
  output=$(kwctl push "${options[@]}" annotated-policy.wasm "registry://$image")
else
  echo "make push needs oras or kwctl on PATH." >&2
  exit 1
fi

digest=$(grep -Eo 'sha256:[0-9a-f]{64}' <<<"$output" | tail -n 1)
path=${image#*/}
echo "registry://${image%%/*}/${path%%[:@]*}@$digest"
