#include "recoding.hpp"

namespace crypto::gmp {
namespace {

using Matrix = std::vector<Lattice::Vector>;

Integer determinant(const Matrix &matrix);

Integer first_column_cofactor(Matrix matrix, size_t row) {
    matrix.erase(matrix.begin() + static_cast<std::ptrdiff_t>(row));
    for (Lattice::Vector &rest : matrix)
        rest.erase(rest.begin());
    return determinant(matrix) * (row % 2 == 0 ? 1 : -1);
}

Integer determinant(const Matrix &matrix) {
    Integer sum = matrix.empty() ? 1 : 0;
    for (size_t row = 0; row < matrix.size(); ++row)
        sum = sum + matrix[row][0] * first_column_cofactor(matrix, row);
    return sum;
}

} // namespace

Naf naf(const Integer &k, unsigned width) {
    Naf digits(k.bits() + 1);
    int carry = 0;
    for (size_t i = 0; i < digits.size();) {
        if (k.bit(i) == (carry != 0)) {
            ++i;
            continue;
        }
        int window = carry;
        for (unsigned j = 0; j < width; ++j)
            window += k.bit(i + j) << j;
        carry = window >> (width - 1);
        digits[i] = static_cast<std::int8_t>((window - (carry << width)) * mpz_sgn(k.get()));
        i += width;
    }
    while (!digits.empty() && digits.back() == 0)
        digits.pop_back();
    return digits;
}

Lattice::Lattice(std::vector<Vector> rows)
    : rows_(std::move(rows)), determinant_(determinant(rows_)) {
    for (size_t row = 0; row < rows_.size(); ++row)
        cofactors_.push_back(first_column_cofactor(rows_, row));
}

Lattice::Vector Lattice::split(const Integer &k) const {
    Vector parts(rows_.size());
    parts[0] = k;
    for (size_t row = 0; row < rows_.size(); ++row) {
        // Rounding to the nearest keeps a short k short.
        const Integer multiple = (k * cofactors_[row] + determinant_ / 2) / determinant_;
        for (size_t i = 0; i < parts.size(); ++i)
            mpz_submul(parts[i].get(), multiple.get(), rows_[row][i].get());
    }
    return parts;
}

} // namespace crypto::gmp
