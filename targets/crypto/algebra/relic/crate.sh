#!/bin/sh
# sh crate.sh FOLDER
# Has cargo build the librelic-sys crate in FOLDER, once, and prints the prefix that it installs.
set -eu
manifest=$(cd "$(dirname "$0")" && pwd)/Cargo.toml
mkdir -p "$1"
cd "$1"
cmp -s "$manifest" Cargo.toml || { cp "$manifest" "Cargo.$$" && mv "Cargo.$$" Cargo.toml; }
[ -f empty.rs ] || : >empty.rs

# Every target shares this build, so the settings of the one that asks must not reach it.
unset MAKEFLAGS MFLAGS MAKELEVEL CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH CMAKE_PREFIX_PATH
messages=$(PATH=$PATH:$HOME/.cargo/bin cargo build --release --target-dir target \
    --message-format=json-render-diagnostics)
printf '%s\n' "$messages" |
    sed -n '/"build-script-executed".*librelic-sys@/s/.*"out_dir":"\([^"]*\)".*/\1/p'
