#!/usr/bin/env bash
# Usage: build-wasm.sh PACKAGE OUTPUT
# Builds one crate for wasm32, to the same bytes in any folder, getting the target if it is missing.
set -euo pipefail
cd "$(dirname "$0")/.."

package=$1 output=$2 target=wasm32-unknown-unknown

has_target() { [[ -d "$(rustc --print target-libdir --target "$target")" ]]; }

if ! has_target && [[ ! -d .tools/rust ]] && command -v rustup >/dev/null; then
  rustup target add "$target" || echo "rustup could not add $target; trying conda-forge." >&2
fi
if ! has_target; then
  toolchain=$(scripts/conda-rust.sh)
  PATH="$toolchain:$PATH"
fi

flags=(
  # UTF-8 is validated 16 bytes a step. Every wasmtime that Kubewarden ships has SIMD on.
  "-Ctarget-feature=+simd128"
  "--remap-path-prefix=$PWD=."
  "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
)
# A folder of its own, because this toolchain may not be the one that builds the tests.
build="${CARGO_TARGET_DIR:-target}/wasm"
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") \
  cargo build --locked --release --target "$target" --target-dir "$build" --package "$package"
cp "$build/$target/release/${package//-/_}.wasm" "$output"
