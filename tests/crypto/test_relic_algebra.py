"""The RELIC back end on bls12-381 passes the tests of the GMP one.

With RELIC=PREFIX in the environment they run on that installation, which has FP_PRIME=381.
"""

# ruff: noqa: F401, F811

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.crypto import test_gmp_integers as integers
from tests.crypto import test_gmp_vectors as vectors
from tests.crypto.test_gmp_integers import test_primes_are_told_from_composites
from tests.crypto.test_gmp_pairings import (
    test_a_product_of_pairings_adds_their_exponents,
    test_gt_is_a_group,
    test_hashes_are_distinct_points_of_the_subgroup,
    test_only_gt_is_decoded,
    test_the_generators_pair_to_the_known_value,
    test_the_pairing_is_bilinear,
    test_the_pairing_is_the_stated_power_of_the_textbook_one,
)
from tests.crypto.test_gmp_points import (
    test_addition_is_right_for_equal_opposite_and_infinite_points,
    test_bad_coordinates_are_rejected,
    test_compression_keeps_both_signs,
    test_every_multiplication_equals_repeated_addition,
    test_lifting_gives_the_root_that_was_asked_for,
    test_multiplications_agree_on_awkward_scalars,
    test_only_the_subgroup_is_decoded,
)
from tests.crypto.test_gmp_vectors import (
    test_a_point_of_order_three_is_outside_g1,
    test_bls_keys_and_signatures_equal_the_vectors,
    test_hashing_follows_rfc_9380,
)
from tests.support.crypto import ROOT, program
from tests.support.gmp_calculator import Calculator
from tests.support.relic import crate

naturals = st.binary(max_size=127).map(int.from_bytes)


@pytest.fixture(scope="module")
def calc(crate):
    built = program("relic", ROOT / "tests/crypto/native/gmp_calculator.cpp")
    with subprocess.Popen(built, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield Calculator(run)
    assert run.returncode == 0, "a sanitizer objected at exit"


@pytest.fixture(scope="module")
def curve(calc):
    calc.use("bls12-381")
    return "bls12-381"


@pytest.fixture(scope="module", params=["g1", "g2"])
def g(request, curve):
    return request.param


def test_a_cyclotomic_element_is_not_taken_for_one_of_gt(calc, curve):
    vectors.test_a_cyclotomic_element_is_not_taken_for_one_of_gt(calc, curve, xi_real=1)


@given(a=naturals, b=naturals, n=naturals.map(lambda half: 2 * half + 3))
def test_residues_within_the_precision_equal_pythons(calc, a, b, n):
    integers.test_residues_equal_pythons.hypothesis.inner_test(calc, a, b, n)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["=6 =9 n.inverse"], "no inverse"),
        (["=1 =2 =0 n.difference"], "division by zero"),
        (["=100 =ff n.fit"], "2 bytes does not fit in 1"),
        ([2**40000, "n.is_prime"], "40008 bits needs a RELIC with a larger BN_PRECI"),
    ],
)
def test_a_broken_precondition_is_an_error_that_names_it(calc, words, message):
    with pytest.raises(RuntimeError, match=message):
        calc(*words)
