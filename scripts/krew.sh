#!/usr/bin/env bash
# Builds the plugin for this machine, and writes an archive of it and a manifest for krew into target/krew.
# KREW_URL is the folder that the archive will be served from. Without it, krew needs --archive.
set -euo pipefail
cd "$(dirname "$0")/.."

host=$(rustc --print host-tuple)
case $host in
  *-linux-*) os=linux ;;
  *-apple-darwin) os=darwin ;;
esac
case $host in
  x86_64-*) arch=amd64 ;;
  aarch64-*) arch=arm64 ;;
esac
if [[ -z ${os:-} || -z ${arch:-} ]]; then
  echo "Cannot make an archive for $host. Install the plugin with cargo install." >&2
  exit 1
fi

cargo build --release --locked --manifest-path crates/kubectl-guard/Cargo.toml
program=${CARGO_TARGET_DIR:-crates/kubectl-guard/target}/release/kubectl-guard
version=$("$program" --version)
version=v${version##* }
archive=kubectl-guard-$version-$os-$arch.tar.gz

rm -rf target/krew
mkdir -p target/krew/contents
cp "$program" LICENSE target/krew/contents
cd target/krew
tar -czf "$archive" -C contents kubectl-guard LICENSE
rm -r contents
digest=$(openssl dgst -sha256 -r "$archive")
uri=${KREW_URL:+${KREW_URL%/}/}$archive
quote="'"

cat >guard.yaml <<END
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: guard
spec:
  version: $version
  shortDescription: Find, adopt and review edits that outlast operators
  description: |
    Works with the Kubewarden policy operator-guard, which keeps people's edits
    to objects against operators. It finds hand edits, previews an upgrade,
    shows conflicts, saves edits, and tries label rules before an install.
  platforms:
    - selector:
        matchLabels: {os: $os, arch: $arch}
      uri: '${uri//$quote/$quote$quote}'
      sha256: '${digest%% *}'
      bin: kubectl-guard
END
printf 'target/krew/%s\n' "$archive" guard.yaml
