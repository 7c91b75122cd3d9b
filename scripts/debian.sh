# shellcheck shell=bash
# Sourced after setup.sh: a new Debian in a folder, to try Tarsus where nothing is installed.

# make_debian SUITE FOLDER PACKAGE,...: the base system and these packages.
make_debian() {
  ((EUID == 0)) || fail "Making a new Debian needs root."
  need debootstrap
  debootstrap --variant=minbase --include="$3" "$1" "$2" >/dev/null
}

# in_debian FOLDER SCRIPT: runs it there with a clean environment, but with this machine's view of
# the network. The mounts end with the command, so the folder is safe to remove.
in_debian() {
  cp /etc/hosts /etc/resolv.conf "$1/etc"
  install -D -m 644 "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$1/etc/host.crt"
  mkdir -p "$1/srv/shared"
  # shellcheck disable=SC2016
  unshare --mount bash -ec '
    mount --rbind /dev "$0/dev"
    mount --rbind /proc "$0/proc"
    if [[ -d ../shared ]]; then mount --bind -o ro ../shared "$0/srv/shared"; else rmdir "$0/srv/shared"; fi
    exec chroot "$0" "$@"' "$1" \
    env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin \
    {SSL_CERT_FILE,PIP_CERT,NODE_EXTRA_CA_CERTS,CARGO_HTTP_CAINFO}=/etc/host.crt bash -ec "$2"
}

# copy_checkout FOLDER: the project's files as they are now, committed or not.
copy_checkout() {
  mkdir -p "$1"
  files | tar -c -T - | tar -x -C "$1"
}
