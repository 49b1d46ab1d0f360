// vBNN-IBS on the RELIC back end and RELIC's own cp_vbnn, in alternating batches.
// Prints a line for each operation: its name, then our and RELIC's least nanoseconds of CPU time.
#include "schemes/vbnn_ibs.hpp"

#include <cstdio>
#include <ctime>

#include "algebra/relic/raw.hpp"

using namespace crypto;

constexpr int rounds = 60;
constexpr size_t batch = 8;

template <class Body>
static double nanoseconds(Body body) {
    timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (size_t i = 0; i < batch; i++)
        if (!body(i))
            throw std::runtime_error("an operation failed");
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / batch;
}

template <class Ours, class Theirs>
static void compare(const char *operation, Ours ours, Theirs theirs) {
    double own = 1e18, peer = 1e18;
    for (int round = 0; round < rounds; round++) {
        own = std::min(own, nanoseconds(ours));
        peer = std::min(peer, nanoseconds(theirs));
    }
    std::printf("%s %.0f %.0f\n", operation, own, peer);
}

int main(int, char **arguments) {
    use_curve<Backend>(find_curve(arguments[1]));
    const Bytes id = to_bytes("alice@example.org"), m = random_bytes(32);

    // RELIC's h is as long as a scalar, so ours is too: the usual 20 bytes would be less work.
    const auto x = Backend::Scalar::random();
    const auto ibs = VbnnIbs<Backend>::setup(x, std::min<size_t>(32, Backend::Scalar::width()));
    const auto key = ibs.extract(x, id);
    VbnnIbs<Backend>::Signature signatures[batch];

    const relic::Bn master, secret, z[batch], h[batch];
    const relic::RawG1 P0, user, R[batch];
    cp_vbnn_gen(master.v, P0.v);
    cp_vbnn_gen_prv(secret.v, user.v, master.v, id.data(), id.size());

    compare(
        "sign", [&](size_t i) { return !(signatures[i] = ibs.sign(key, id, m)).h.empty(); },
        [&](size_t i) {
            return cp_vbnn_sig(R[i].v, z[i].v, h[i].v, id.data(), id.size(), m.data(), m.size(),
                               secret.v, user.v) == RLC_OK;
        });
    compare(
        "verify", [&](size_t i) { return ibs.verify(id, m, signatures[i]); },
        [&](size_t i) {
            return cp_vbnn_ver(R[i].v, z[i].v, h[i].v, id.data(), id.size(), m.data(), m.size(),
                               P0.v) == 1;
        });
}
