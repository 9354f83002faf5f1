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

# These print the folder of a writer's program. One on PATH could be of any version, so it does not count.
helm_folder() { scripts/conda-env.sh "helm$1" "kubernetes-helm=$1"; }
kubeadm_folder() { scripts/conda-env.sh kubeadm kubernetes-node=1.34; }

ansible_folder() { python_folder ansible 'ansible==12.*' 'kubernetes==34.*'; }
kopf_folder() { python_folder kopf 'kopf==1.*' 'kubernetes==34.*'; }

# The same for what stands between policy-server's metrics and an alert.
otlp_folder() { python_folder otlp 'opentelemetry-proto==1.*' 'grpcio==1.*'; }
prometheus_folder() { scripts/conda-env.sh prometheus prometheus; }

# python_folder NAME PACKAGE...: installs them from PyPI under .tools/NAME, once, and prints the folder of their programs.
python_folder() {
  local folder=$PWD/.tools/$1 packages=("${@:2}") python
  if [[ $(cat "$folder/.packages" 2>/dev/null) != "${packages[*]}" ]]; then
    python=$(scripts/conda-env.sh python python=3.12)
    echo "Installing ${packages[*]} with pip" >&2
    "$python/python3" -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --no-compile --disable-pip-version-check "${packages[@]}" >&2
    echo "${packages[*]}" >"$folder/.packages"
  fi
  echo "$folder/bin"
}

install_tools() {
  [[ $OSTYPE == linux* ]] || fail "The cluster tests need Linux: kube-apiserver is built for nothing else."
  from_conda kubernetes-server=1.34 kube-apiserver kube-controller-manager
  from_conda kubernetes-client=1.34 kubectl
  from_conda kubernetes-helm helm
  local tool
  for tool in etcd oras cosign jq openssl curl; do from_conda "$tool" "$tool"; done
  # Not left to the stories, which cannot see the user's configuration of pip and micromamba.
  {
    helm_folder 3
    helm_folder 4
    kubeadm_folder
    ansible_folder
    kopf_folder
    if has policy-server; then otlp_folder && prometheus_folder; fi
  } >/dev/null
  has docker-registry || unpack_registry
  has policy-server || cargo build --quiet --locked --package e2e-tests --bin webhook
}
