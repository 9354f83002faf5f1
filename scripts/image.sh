# shellcheck shell=bash
# Sourced by push.sh and sign.sh. Sets `image` from IMAGE, and defines `is_plain_http`.

image=${IMAGE:-}
image=${image#registry://}
if [[ ! $image =~ ^[][A-Za-z0-9][][A-Za-z0-9.:-]*/[a-z0-9][A-Za-z0-9._/:@-]*$ ]]; then
  echo "Set IMAGE to REGISTRY/REPOSITORY:TAG, in a registry that you can push to." >&2
  exit 2
fi

is_plain_http() {
  case ${PLAIN_HTTP:-},${image%%/*} in
    1,* | ,localhost | ,localhost:* | ,127.0.0.1 | ,127.0.0.1:*) return 0 ;;
    *) return 1 ;;
  esac
}
