refuse() {
    case $scheme in
    tso-ibs | basicident | fullident | bls | sher-ibs | cws-*)
        reason="OpenSSL has no pairings; use backend=gmp or backend=relic"
        ;;
    esac
}
