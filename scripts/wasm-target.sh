# shellcheck shell=bash
# Sourced from the project's root. Sets `target`, and puts a toolchain that has it on PATH.

target=wasm32-unknown-unknown

has_target() { [[ -d "$(rustc --print target-libdir --target "$target")" ]]; }

if ! has_target && [[ ! -d .tools/rust ]] && command -v rustup >/dev/null; then
  rustup target add "$target" || echo "rustup could not add $target; trying conda-forge." >&2
fi
if ! has_target; then
  toolchain=$(scripts/conda-rust.sh)
  PATH="$toolchain:$PATH"
fi
