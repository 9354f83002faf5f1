# shellcheck shell=bash
# Puts each tool on PATH, from conda-forge or Debian unless it is there already.

has() { command -v "$1" >/dev/null; }

# from_conda PACKAGE PROGRAM...
from_conda() {
  local program installed
  for program in "${@:2}"; do
    has "$program" && continue
    installed=$(scripts/conda-env.sh "$2" "$1")
    PATH="$PATH:$installed"
  done
}

# The package is unpacked, not installed: installing it would start a registry on every address.
unpack_registry() {
  local folder=$PWD/.tools/docker-registry
  if [[ ! -x $folder/usr/bin/docker-registry ]]; then
    has apt-get || fail "docker-registry is not on PATH, and there is no apt-get to fetch it with."
    echo "Unpacking docker-registry from Debian" >&2
    mkdir -p "$folder/lists/partial"
    local apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder" -o "APT::Sandbox::User=$(id -un)")
    (cd "$folder" && "${apt[@]}" update && "${apt[@]}" download docker-registry) ||
      fail "apt-get could not fetch docker-registry. Put it on PATH yourself."
    dpkg-deb --extract "$folder"/docker-registry_*.deb "$folder"
  fi
  PATH="$PATH:$folder/usr/bin"
}

install_tools() {
  [[ $OSTYPE == linux* ]] || fail "The cluster tests need Linux: kube-apiserver is built for nothing else."
  from_conda kubernetes-server=1.34 kube-apiserver kube-controller-manager
  from_conda kubernetes-client=1.34 kubectl
  from_conda kubernetes-helm helm
  local tool
  for tool in etcd oras cosign jq openssl curl; do from_conda "$tool" "$tool"; done
  has docker-registry || unpack_registry
  has policy-server || cargo build --quiet --locked --package e2e-tests --bin webhook
}
