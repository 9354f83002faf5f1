#!/usr/bin/env bash
# Usage: run.sh [TARGET...]
# Fuzzes each target for FUZZ_SECONDS (600), starting from the project's examples and fixtures.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! cargo fuzz --version >/dev/null 2>&1; then
  echo "cargo-fuzz is missing: run \`cargo install cargo-fuzz\`." >&2
  exit 1
fi

mkdir -p fuzz/corpus/{request,settings,paths,record,scanner,yaml,lines}
for example in examples/*/; do
  cp "$example/request.json" "fuzz/corpus/request/$(basename "$example")"
  cp "$example/settings.yaml" "fuzz/corpus/settings/$(basename "$example")"
done
cp -R fuzz/seeds/* fuzz/corpus/
cp tests/fixtures/record-*.json fuzz/corpus/record/
cp tests/fixtures/record-*.json fuzz/corpus/scanner/
printf '%s\n' 'config/a*, text' '/config/a~1b,*/longer' '*/image' 'config/added/x' 'yaml/jobs/*/args' list >fuzz/corpus/paths/all
printf '%s\n' spec/replicas 'spec/template/spec/containers/name=a/env' '' 'yaml/jobs/name=a/x' >fuzz/corpus/paths/items
printf '%b\0%b' 'a: 1 # c\nb:\n- name: x\n  c: |\n    d\n\n# e\nf: {g: [on, "h"]}\n' \
  'a: >-\r\n  i\r\nb:\r\n  - !!str 2\r\n  - {name: x}\r\nf:\r\n  ? j\r\n  g: []' >fuzz/corpus/yaml/all
printf '%b\0%b\0%b' '. {\n  proxy . a\n  cache 30\n}\n' '. {\r\n\tproxy . b\r\n  cache 9\r\n}' \
  '. {\n  ready\n  forward . a {\n    max 1\n  }\n  cache 30\n}\n' >fuzz/corpus/lines/all

(($#)) || set -- request settings paths record scanner yaml lines
for target in "$@"; do
  # Without a sanitizer stable Rust will do. The allocator is not in a native build, and the only
  # other unsafe code aborts on misuse.
  cargo fuzz run --sanitizer none --debug-assertions "$target" -- -max_total_time="${FUZZ_SECONDS:-600}" -timeout=5
done
