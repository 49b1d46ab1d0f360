# What an installed RELIC holds, read from its files. Shared by serves.sh and configure.sh.

# Sets $headers, $library and $settings, or fails and sets $fault, which holds no path.
read_installation() {
    prefix=${1%/}
    case $prefix in '~'/*) prefix=$HOME/${prefix#*/} ;; esac
    headers=$prefix/include/relic library=''
    for file in librelic_s.a librelic.so librelic.dylib; do
        for path in "$prefix/lib/$file" "$prefix/lib64/$file" "$prefix"/lib/*/"$file"; do
            [ -z "$library" ] && [ -f "$path" ] && library=$path
        done
    done
    fault="the prefix named '${prefix##*/}'"
    if [ ! -f "$headers/relic_conf.h" ] || [ -z "$library" ]; then
        fault="$fault holds no RELIC: it must be the folder that has include/relic and lib/librelic*"
        return 1
    fi
    if ! grep -q bn_make "$headers/relic_bn.h"; then
        fault="$fault holds a RELIC older than 0.6.0; install a later one"
        return 1
    fi
    settings=" $(awk '$1 == "#define" { printf "%s=%s ", $2, $3 }' "$headers/relic_conf.h")"
    if ! has WITH_BN WITH_FP WITH_EP WITH_MD; then
        fault="$fault holds a RELIC without one of the modules BN, FP, EP and MD; install one with them"
        return 1
    fi
    field_bits=$(setting FP_PRIME) precision=$(setting BN_PRECI)
    # Otherwise a product of two numbers of that size does not fit.
    has BN_MAGNI=DOUBLE || precision=$((precision / 2 - 64))
}

setting() {
    set -- "${settings#* "$1"=}"
    printf '%s\n' "${1%% *}"
}

# Whether each NAME is defined, and each NAME=VALUE is so.
has() {
    for wanted; do
        case $settings in *" $wanted="* | *" $wanted "*) ;; *) return 1 ;; esac
    done
}

# RELIC fixes its pairing when it is compiled. At other sizes that is on none of our curves.
has_pairing() {
    has WITH_FPX WITH_EPX WITH_PP WITH_PC EP_ENDOM || return 1
    case $field_bits in
    158 | 254 | 381 | 1536) ;;
    638) has FP_QNRES ;;
    *) return 1 ;;
    esac
}

checksum() {
    cat "$headers/relic_conf.h" "$library" | cksum
}
