// What the counting back end adds up, and the driver reports.
#pragma once

namespace crypto {

struct Tally {
    unsigned long exp_zn, exp_g1, exp_g2, exp_gt;
    unsigned long pairings, curve_hashes, inversions, point_additions, point_doublings;
};

inline Tally tally = {};

} // namespace crypto
