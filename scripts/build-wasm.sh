#!/usr/bin/env bash
# Usage: build-wasm.sh PACKAGE OUTPUT
# Builds one crate for wasm32, to the same bytes in any folder, getting the target if it is missing.
set -euo pipefail
cd "$(dirname "$0")/.."

package=$1 output=$2
source scripts/wasm-target.sh

flags=(
  # UTF-8 is validated 16 bytes a step. Every wasmtime that Kubewarden ships has SIMD on.
  "-Ctarget-feature=+simd128"
  "--remap-path-prefix=$PWD=."
  "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
)
# A folder of its own, because this toolchain may not be the one that builds the tests.
build="${CARGO_TARGET_DIR:-target}/wasm"
# The crate type is given here: listed beside rlib in Cargo.toml, it would turn LTO off.
# The linker pads each address to five bytes unless it is told to compress them.
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") \
  cargo rustc --locked --release --crate-type cdylib \
  --target "$target" --target-dir "$build" --package "$package" \
  -- -Clink-arg=--compress-relocations
cp "$build/$target/release/${package//-/_}.wasm" "$output"
