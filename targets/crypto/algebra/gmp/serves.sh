refuse() {
    case $curve in
    b[0-9]*) reason="the gmp back end has no binary curves; use backend=openssl" ;;
    esac
}
