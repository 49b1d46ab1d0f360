#!/bin/sh
# sh configure.sh FOLDER COMPILER...
# Writes installation.hpp and installation.mk in FOLDER, for the prefix in $RELIC or for the crate.
# They change only when the installation does.
set -eu
here=$(dirname "$0") folder=$1
shift
. "$here/installation.sh"
mkdir -p "$folder"

if [ -z "${RELIC:-}" ]; then
    RELIC=$(sh "$here/crate.sh" "${WATTBENCH_RELIC_CRATE:-${WATTBENCH_CACHE:-$folder}/relic-crate}")
fi
read_installation "$RELIC" || { echo "RELIC: $fault" >&2 && exit 1; }
heading="// Written by configure.sh for $(checksum) in $prefix"
if [ -f "$folder/installation.mk" ] && [ "$(head -n 1 "$folder/installation.hpp")" = "$heading" ]; then
    exit
fi

holds() { LC_ALL=C grep -aq "$1" "$library"; }

# ARITH is only what was asked for: RELIC takes portable C for a name that it does not know.
arithmetic() {
    asked=$(setting ARITH)
    case $asked:$library in
    EASY:*) echo "portable C" ;;
    GMP:*) holds __gmpn_ && echo GMP || echo "portable C" ;;
    *.a)
        if holds '_low\.[sS]\.o'; then
            echo "$asked assembly"
        elif holds __gmpn_ || [ "$asked" = FIAT ]; then
            echo "$asked"
        else
            echo "portable C"
        fi
        ;;
    *) echo "$asked (as configured)" ;; # a shared library does not show what it was made from
    esac
}

# RELIC's versions cannot be told apart by their numbers. feature NAME STATEMENT COMPILER...
feature() {
    name=$1 statement=$2
    shift 2
    printf '#include "algebra/relic/relic_c.hpp"\nvoid f() { %s; }\n' "$statement" |
        flag "$name" "$@" -isystem "$headers" -I. -x c++ -fsyntax-only - 2>/dev/null
}

flag() {
    name=$1
    shift
    if "$@"; then echo "#define $name 1"; else echo "#define $name 0"; fi
}

quoted() { printf '%s\n' "$1" | sed "s/'/'\\\\''/g; s/[$]/&&/g; s/#/\\\\#/g; s/.*/'&'/"; }

rm -f "$folder/installation.mk"
{
    printf '%s\n' "$heading"
    echo "#define RELIC_ARITHMETIC \"$(arithmetic)\""
    echo "#define RELIC_PRECISION $precision"
    flag RELIC_HAS_PAIRING has_pairing
    flag RELIC_HAS_RSA has WITH_CP MD_MAP=SH256
    flag RELIC_HAS_ECDSA has WITH_CP WITH_EC EC_CUR=PRIME
    feature RELIC_HAS_MAP_DST '(void)&ep_map_dst' "$@"
    feature RELIC_HAS_MAP_RND_SIZE '(void)&ep_map_rnd_size' "$@"
    feature RELIC_RHS_TAKES_POINT 'fp_t y; ep_t p; ep_rhs(y, p)' "$@"
} >"$folder/installation.hpp"

libraries=$(quoted "$library") threads=''
case $library in *.a) ;; *) libraries="$libraries -Wl,-rpath,$(quoted "${library%/*}")" ;; esac
if holds __gmp; then libraries="$libraries -lgmp"; fi
if has MULTI=OPENMP; then threads=-fopenmp; fi
printf '%s\n' "RELIC_CPPFLAGS := -isystem $(quoted "$headers") $threads" \
    "RELIC_LIBS := $libraries $threads" >"$folder/installation.mk"
