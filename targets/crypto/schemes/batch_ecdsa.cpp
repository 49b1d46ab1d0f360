// A batch of fast signatures: verified, and searched for one bad signature.
#include "schemes/fast/batch.hpp"
#include "schemes/fast/bench.hpp"

using namespace crypto;
using namespace crypto::fast;

namespace {

using A = Backend;
constexpr size_t counted_calls = 8;

Batch<A> signed_batch(size_t size, bool many_signers) {
    const std::vector<KeyPair<A>> signers(many_signers ? size : 1);
    Batch<A> batch;
    for (const auto &signer : signers)
        batch.keys.push_back(signer.point);
    for (size_t i = 0; i < size; i++) {
        const size_t signer = i % signers.size();
        const Bytes message = random_bytes(message_bytes);
        batch.items.push_back({signer, message, signers[signer].sign(sha256(message))});
    }
    return batch;
}

void bench(const Cell &cell) {
    const size_t size = size_t(cell.number("batch", 2, 4096)), bits = multiplier_bits(cell, 32);
    const std::string &signers = cell.text("signers");
    if (signers != "one" && signers != "many")
        throw std::runtime_error("signers=" + signers + " is neither one nor many");
    use_suitable_curve(cell, Binary::allowed);
    const BatchVerifier<A> verifier(bits);
    Batch<A> batch = signed_batch(size, signers == "many");
    measure_true(
        "verify", [&] { return verifier.verify(batch); }, counted_calls);

    // A step to the left costs two sums and one to the right one. This place takes them in turn.
    const size_t bad = size / 3;
    batch.items[bad].message[0] ^= 1;
    check("verify", !verifier.verify(batch));
    measure_true(
        "find-bad", [&] { return verifier.find_bad(batch) == std::vector{bad}; }, counted_calls);
}

const Scheme scheme("batch-ecdsa", {"curve", "batch", "signers", "multiplier_bits"}, bench);

} // namespace
