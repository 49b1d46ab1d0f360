import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from wattbench.errors import InputError
from wattbench.spec.document import MAX_BYTES, Document

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)
trees = st.recursive(
    texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(texts.filter(lambda key: key != "<<"), inner, max_size=3)
    ),
    max_leaves=12,
)


def read(text):
    return Document("x.yaml", text.encode() if isinstance(text, str) else text).data


def test_scalars_stay_as_typed():
    typed = ["3.10", "010", "no", "1:30", "2026-01-02", "1e6", "null", "~", "0x10", ".5"]
    assert read("".join(f"- {text}\n" for text in typed)) == typed


@given(trees, st.booleans())
def test_any_tree_of_text_comes_back(tree, flow):
    assert read(yaml.safe_dump({"k": tree}, default_flow_style=flow)) == {"k": tree}


@given(st.text("ab:-[]{},&*!|>'\"#<? \n\t", max_size=30))
def test_any_text_is_read_or_refused_with_a_line(text):
    try:
        assert read(text) is not None
    except InputError as error:
        assert str(error).split(":")[1].isdigit()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = "name: Zoë\nbuild: |\n  cc a.c\n  strip a.out\n"
    saved = text.replace("\n", "\r\n").encode(encoding)
    assert read(saved) == {"name": "Zoë", "build": "cc a.c\nstrip a.out\n"}


def test_special_spaces_are_text_inside_a_value_or_quotes():
    assert read("a: 5\xa0W\nb: '\xa0'") == {"a": "5\xa0W", "b": "\xa0"}


def test_own_keys_override_merged_ones():
    assert read("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": "1", "y": "3"}


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20)
)
DEEP_BY_ALIAS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", "x.yaml:3: the key 'a' is already on line 1"),
        ("a:\n\tb: 1\n", "x.yaml:2: .* spaces, not tabs"),
        ("a:\n  b: 1\n \tc: {x: 1}\n", "x.yaml:3: indent with spaces"),
        ("a:\xa01\nb: 2\n", "x.yaml:1: a no-break"),
        ("a: 1\nb:\xa0x\nc: 3\n", "x.yaml:2: a no-break"),
        ("a: [64,\xa04096]\n", "x.yaml:1: .*U.00A0"),
        ("a:\n\u3000b: 1\n", "x.yaml:2: .*U.3000"),
        ("a: 1\xa0\n", "x.yaml:1: a no-break"),
        ("```yaml\na: 1\n```\n", "x.yaml:1: ``` belongs to Markdown"),
        ("a: {x}/b\n", "x.yaml:1: .* needs quotes"),
        ("# nothing\n", "is empty"),
        ("a: 1\n---\nb: 2\n", "x.yaml:3: a second YAML document"),
        ("a: &a [*a]\n", "x.yaml:1: no &a ends before"),
        ("a: !!python/object:os.system x\n", "tags mean nothing"),
        ("a: 1\nb: Zoë\n".encode("cp1252"), "x.yaml:2: .* UTF-8"),
        pytest.param("[" * 100_000, "nested deeper|nesting depth", id="deep"),
        pytest.param(DEEP_BY_ALIAS, "nested deeper", id="deep by alias"),
        pytest.param(BOMB, "aliases expand", id="aliases"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
