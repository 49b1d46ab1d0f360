"""The schemes on the RELIC back end, alone and against the GMP one."""

# ruff: noqa: F811

import pytest

from tests.crypto import test_schemes as shared
from tests.crypto.test_schemes import ALICE, BOB, HIBS, NAMELESS, messages
from tests.support.relic import crate  # noqa: F401
from tests.support.scheme_probe import probes

ON_CURVE = ["ecdsa", "vbnn-ibs", "tso-ibs", "bls", "basicident", "fullident", *HIBS]
PORTABLE = [("sh-ibs", 1024), ("sh-ibs-secure", 768), *((each, "bls12-381") for each in ON_CURVE)]
# RELIC's own RSA pads otherwise than the other back ends.
CASES = [("rsa", 768), ("rsa", 1024), *PORTABLE]


@pytest.fixture(scope="module")
def probe_of(crate):
    with probes() as started:
        yield started


@pytest.fixture
def fresh(crate):
    """Probes whose generators are at their start, so that they draw the same public parameters."""
    with probes() as started:
        yield started


@pytest.mark.parametrize(("scheme", "size"), CASES)
def test_only_the_unaltered_value_is_accepted(probe_of, scheme, size):
    shared.test_only_the_unaltered_value_is_accepted(probe_of, "relic", scheme, size)


@pytest.mark.parametrize(("scheme", "size"), PORTABLE)
def test_what_one_back_end_makes_the_other_accepts(fresh, scheme, size):
    relic, gmp = fresh("relic"), fresh("gmp")
    constants = relic.use(scheme, size)
    assert gmp.use(scheme, size) == constants
    message, other_message = messages(scheme, constants)
    for maker, judge in ((relic, gmp), (gmp, relic)):
        fields = maker.make(ALICE, message)
        assert judge.verdict(ALICE, message, fields) == "yes"
        assert judge.verdict(ALICE, other_message, fields) == "no"
        if scheme not in NAMELESS:
            assert judge.verdict(BOB, message, fields) == "no"


def test_rsa_verifies_whatever_the_first_bytes_of_the_digest(probe_of):
    probe = probe_of("relic")
    probe.use("rsa", 768)
    for number in range(600):
        message = number.to_bytes(2)
        assert probe.verdict(ALICE, message, probe.make(ALICE, message)) == "yes"


def test_points_outside_the_subgroup_do_not_decode(probe_of):
    shared.test_points_outside_the_subgroup_do_not_decode(probe_of, "relic", "bls12-381")


def test_sh_ibs_refuses_zero_and_n(probe_of):
    shared.test_sh_ibs_refuses_zero_and_n(probe_of, "relic")
