# shellcheck shell=bash
# The policy's profiles of the built-in kinds, against the API server's own schema.

pairs_by_the_servers_keys() {
  kubectl get --raw /openapi/v2 | "${CARGO_TARGET_DIR:-target}/debug/examples/list_keys"
}

cargo build --quiet --locked --package guard --example list_keys
story "each list that the API server knows by a key is paired by that key" pairs_by_the_servers_keys
