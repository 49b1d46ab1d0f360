. "$(dirname "$0")/algebra/gmp/serves.sh"
