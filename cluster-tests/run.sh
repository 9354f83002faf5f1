#!/usr/bin/env bash
# Plays stories/ in order against a real API server on loopback, with kubectl and helm as clients.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."

source cluster-tests/lib/harness.sh
source cluster-tests/lib/tools.sh
source cluster-tests/lib/cluster.sh
source cluster-tests/lib/kubewarden.sh
source cluster-tests/lib/objects.sh

install_tools
open_scratch
start_registry
start_cluster
for file in cluster-tests/stories/*.sh; do
  # shellcheck source=/dev/null
  source "$file"
done
summarise
