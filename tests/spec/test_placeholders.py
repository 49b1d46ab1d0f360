import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wattbench.spec.placeholders import fill, fill_arguments, fill_shell, names

hostile = st.text("a '\"`$(){}\\;*~\n#é", max_size=10)


def printed(line):
    return subprocess.run(["sh", "-c", line], capture_output=True, check=True).stdout.decode()


def test_doubled_braces_are_braces_and_values_are_not_read_again():
    assert fill("{{a}} {a} {{{a}}}", {"a": "{b}", "b": "no"}) == "{a} {b} {{b}}"
    assert names("{{a}} {b} {b}", "{c-d}") == ["b", "c-d"]


def test_a_stray_brace_is_refused():
    with pytest.raises(ValueError, match=r"write {{ for a brace"):
        names("awk '{print $1}'")


def test_a_value_stays_in_its_argument_and_only_a_whole_list_spreads():
    values = {"text": "a b", "list": ("-x", "y z")}
    filled = fill_arguments(["{text}", "{list}", "k={list}"], values)
    assert filled == ("a b", "-x", "y z", "k=-x y z")


def test_a_list_gives_several_words_in_a_shell_line():
    assert printed(fill_shell("printf '<%s>' {v}", {"v": ("-O2", "a b")})) == "<-O2><a b>"


@pytest.mark.parametrize(
    "word",
    [
        "[{v}]",
        '"[{v}]"',
        "'[{v}]'",
        '"$(printf %s [{v}])"',
        '"$(printf %s "[{v}]")"',
        '"`printf %s [{v}]`"',
    ],
)
@settings(max_examples=40)
@given(value=hostile)
def test_a_value_stays_text_wherever_it_stands_in_a_shell_line(word, value):
    template = f"set -f # don't glob\nprintf %s {word}"
    if "`" in word:
        with pytest.raises(ValueError, match="backquotes"):
            fill_shell(template, {"v": value})
    else:
        assert printed(fill_shell(template, {"v": value})) == f"[{value}]"
