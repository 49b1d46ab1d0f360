#!/bin/sh
# Install what a list needs and this machine lacks or, where that cannot be done, name it.
# A line of the list is: Debian or Ubuntu packages, the first that exists being taken; a colon;
# and a test that passes once it is there, whatever installed it.
set -eu
list=$1
PATH=$PATH:/usr/sbin:/sbin

has() { command -v "$1"; }
header() { printf '#include <%s>\n' "$1" | "${2:-c++}" -E -x "${3:-c++}" -; }
tex() { kpsewhich "$1"; }
rust() { [ "$(cargo --version | cut -d. -f2)" -ge "$1" ]; }

missing() {
    grep -v -e '^#' -e '^$' "$list" | while IFS=: read -r packages test; do
        (eval "$test") </dev/null >/dev/null 2>&1 || echo "$packages" | tr ' ' '|'
    done
}

give_up() {
    echo "$1 Install these, by their Debian names, and try again:" >&2
    missing | sed 's/|/ or /g; s/^/  /' >&2
    exit 1
}

first_available() {
    for package in $(echo "$1" | tr '|' ' '); do
        if apt-cache policy "$package" | grep -q 'Candidate: [0-9]'; then
            echo "$package"
            return
        fi
    done
}

wanted=$(missing)
[ -n "$wanted" ] || exit 0
has apt-get >/dev/null || give_up "This is not Debian or Ubuntu."
as_root=
if [ "$(id -u)" != 0 ]; then
    if sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; then
        as_root=sudo
    else
        give_up "Installing system packages needs root or sudo."
    fi
fi

export LC_ALL=C
$as_root apt-get update -qq || give_up "The package lists could not be fetched."
chosen=$(for choices in $wanted; do first_available "$choices"; done)
echo Installing $chosen >&2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    $chosen >/dev/null || give_up "apt-get failed."
[ -z "$(missing)" ] || give_up "This system's packages are missing or too old."
