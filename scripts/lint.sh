#!/usr/bin/env bash
# rustfmt, clippy (native, wasm, the fuzz targets and the plugin) and shellcheck, with warnings denied.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/wasm-target.sh

if ! command -v shellcheck >/dev/null; then
  installed=$(scripts/conda-env.sh shellcheck shellcheck)
  PATH="$installed:$PATH"
fi
shellcheck --external-sources .ci/run scripts/*.sh fuzz/*.sh cluster-tests/*.sh cluster-tests/*/*.sh

cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo fmt --manifest-path crates/kubectl-guard/Cargo.toml --check

clippy() {
  cargo clippy --locked --target-dir "${CARGO_TARGET_DIR:-target}/lint" \
    --config 'profile.dev.package."*".opt-level=0' "$@" -- --deny warnings
}
clippy --workspace --all-targets
clippy --target "$target" --package operator-guard --package noop-policy --package patch-policy
clippy --manifest-path fuzz/Cargo.toml
clippy --manifest-path crates/kubectl-guard/Cargo.toml --all-targets
