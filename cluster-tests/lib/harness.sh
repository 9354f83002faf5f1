# shellcheck shell=bash
# Scratch space, background processes, stories and assertions.

current=set-up
declare -A process_ids=() taken_ports=()

open_scratch() {
  scratch=$(mktemp -d)
  trap clean_up EXIT
  trap 'exit 130' INT TERM HUP
  # No client may touch the user's own cluster, caches or credentials, or leave loopback by a proxy.
  export KUBECONFIG=$scratch/alice.kubeconfig KUBECACHEDIR=$scratch/cache DOCKER_CONFIG=$scratch/docker
  export XDG_CACHE_HOME=$scratch/cache XDG_CONFIG_HOME=$scratch/config XDG_DATA_HOME=$scratch/data
  export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
  unset RUST_BACKTRACE KUBERNETES_SERVICE_HOST "${!HELM_@}" "${!KUBEWARDEN_@}"
}

clean_up() {
  local status=$? name names=("${!process_ids[@]}")
  # First, since printing ends this shell if its reader has gone, as `head` does.
  for name in "${names[@]}"; do stop "$name"; done
  if ((status != 0)); then
    for name in "${names[@]}"; do
      echo "--- the end of the log of $name"
      tail -n 4 "$scratch/$name.log" | cut -c 1-300
    done
    echo "FAILED: $current"
  fi >&2
  rm -rf "$scratch"
}

# start NAME COMMAND...
start() {
  "${@:2}" >"$scratch/$1.log" 2>&1 </dev/null &
  process_ids[$1]=$!
}

# Nothing here has state worth saving, and an API server without its etcd takes a minute to agree.
stop() {
  local id=${process_ids[$1]:-}
  [[ -n $id ]] || return 0
  { kill -KILL "$id" && wait "$id"; } 2>/dev/null || true
  unset "process_ids[$1]"
}

# reserve_port VARIABLE. The range lies below the one that the kernel hands to clients.
reserve_port() {
  local port sockets
  sockets=$(cat /proc/net/tcp*)
  while port=$((20000 + RANDOM % 10000)); do
    [[ -n ${taken_ports[$port]:-} || $sockets == *"$(printf ':%04X ' "$port")"* ]] || break
  done
  taken_ports[$port]=1
  printf -v "$1" %d "$port"
}

# story TITLE FUNCTION. The first failure ends the file, whose stories may build on each other.
story() {
  current=$1
  "$2"
  echo "ok       $1"
  current="what follows: $1"
}

# skip TITLE REASON
skip() { echo "skipped  $1 ($2)"; }

fail() {
  echo "$*" >&2
  return 1
}

# equal EXPECTED COMMAND...
equal() {
  local actual
  actual=$("${@:2}") || return
  [[ $actual == "$1" ]] || fail "expected \"$1\" from \`${*:2}\`, and got \"$actual\""
}

# succeeds COMMAND... Leaves all that it printed in `told`.
succeeds() { told=$("$@" 2>&1) || fail "\`$*\` failed: $told"; }

is_refused() { ! told=$("$@" 2>&1) || fail "\`$*\` should have failed: $told"; }

# says TEXT... Each is part of what the last `succeeds` or `is_refused` printed.
says() {
  local text
  for text in "$@"; do
    [[ $told == *"$text"* ]] || fail "expected \"$text\" in: $told" || return
  done
}

does_not_say() { [[ $told != *"$1"* ]] || fail "did not expect \"$1\" in: $told"; }

# eventually COMMAND... Tries for two minutes. `set -e` is off inside, so chain with &&.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@" >"$scratch/last-try" 2>&1; do
    ((SECONDS < deadline)) || fail "gave up on \`$*\`: $(cat "$scratch/last-try")" || return
    sleep 0.3
  done
}
