#!/bin/sh
# sh arm-libraries.sh ARCHITECTURE FOLDER
# Unpack the system's OpenSSL and GMP for another architecture. apt gets a state of its own, since
# installing them as multiarch packages would also upgrade this machine's OpenSSL.
set -eu
architecture=$1
folder=$2
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/sources" "$state/root" "$(dirname "$folder")"
: >"$state/status"

# Ubuntu keeps its ARM packages in another archive.
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    [ -f "$file" ] || continue
    sed -E 's#//[a-z.-]*(archive|security)(\.ubuntu[a-z.]*)/ubuntu#//ports\2/ubuntu-ports#' \
        "$file" >"$state/sources/$(basename "$file")"
done
apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State::Lists="$state/lists" -o Dir::State::Status="$state/status" \
        -o Dir::Cache="$state" -o Dir::Etc::SourceList=/dev/null \
        -o Dir::Etc::SourceParts="$state/sources" -o APT::Sandbox::User="$(id -un)" "$@"
}
apt update || echo "Some package lists have no $architecture; going on with the others." >&2
(cd "$state" && apt download libssl-dev libgmp-dev)
for package in "$state"/*.deb; do dpkg-deb -x "$package" "$state/root"; done
mv "$state/root" "$folder"
