"""YAML, JSON and text decoding, against PyYAML and Python's own."""

import datetime
import json
import math
import random

import pytest
import yaml

from support.programs import driver


def read(kind, text):
    return driver("data", kind, stdin=text).json


def pyyaml_scalar(text):
    """What PyYAML makes of a plain scalar, as JSON can hold it; Ellipsis if it is no scalar."""
    try:
        (value,) = yaml.safe_load(f"- {text}")
    except (yaml.YAMLError, ValueError):
        return ...
    if isinstance(value, list | dict):
        return ...
    return None if isinstance(value, float) and not math.isfinite(value) else value


def test_scalars_resolve_as_in_pyyaml():
    generator = random.Random(1)
    pieces = [*"0123456789_.:-+eExb", "0x", "0b", "00", "59", "e+", ".inf", ".nan", "F"]
    texts = {"".join(generator.choices(pieces, k=generator.randint(1, 6))) for _ in range(6000)}
    texts |= {"yes", "No", "ON", "oFF", "y", "n", "~", "Null", "nULL", "true", "1e3", "1.0e+3"}
    texts |= {"2020-01-02", "2020-1-2", "2020-1-2 3:04:05", "2020-01-02T03:04:05.5Z", "2020-01"}
    texts |= {"2020-01-02 03:04:05 -5", "2020-01-02 03:04", "2020-01-02t03:04:05+01:30"}
    expected = {text: pyyaml_scalar(text) for text in sorted(texts)}
    expected = {text: value for text, value in expected.items() if value is not ...}

    result = read("yaml", "".join(f"- {text}\n" for text in expected))
    dates = [text for text, value in expected.items() if isinstance(value, datetime.date)]
    assert result["timestamps"] == dates
    for (text, want), got in zip(expected.items(), result["value"], strict=True):
        want = text if text in dates else want
        assert (type(got), got) == (type(want), want), text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "---\na: 1\n...\n",
        "a: 1\nb: 2\na: 3",
        "a: '1'\nb: \"yes\"\nc: |\n  true\nd: >-\n  1\n  2\ne:",
        "a: !!str 1\nb: !!int '2'\nc: !!float 3",
        "a: &x [1, {b: 2}]\nc: *x",
        "a: &a {x: 1, y: 2}\nb: {z: 0, <<: *a, y: 3}",
        "a: &a {x: 1}\nb: &b {x: 2, y: 2}\nc: {<<: [*a, *b]}",
        "a: {'<<': 1}",
        "".join(f"key{i % 40}: {i}\n" for i in range(100)),
    ],
)
def test_yaml_structure_and_order_are_those_of_pyyaml(text):
    assert json.dumps(read("yaml", text)["value"]) == json.dumps(yaml.safe_load(text))


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60)
)
ALIAS_TOWER = "a0: &a0 x\n" + "".join(f"a{i}: &a{i} [*a{i - 1}]\n" for i in range(1, 300))


@pytest.mark.parametrize(
    ("kind", "text", "message", "line"),
    [
        ("yaml", "a: 1\nb: c: d", "mapping values are not allowed", 2),
        ("yaml", "a: 1\nb: \x01", "control characters", 2),
        ("yaml", "a: {{ var('x') }}", "a YAML key cannot be a map", 1),
        ("yaml", "a: *missing", "has no anchor", 1),
        ("yaml", "a: &a [*a]", "has no anchor", 1),
        ("yaml", "a: {<<: 1}", "needs a map", 1),
        ("yaml", "a: !secret x", "unknown YAML tag", 1),
        ("yaml", "a: 1\n---\nb: 2", "second YAML document", 2),
        ("yaml", "[" * 100_000, "limit of 200 levels", 1),
        ("yaml", ALIAS_TOWER, "limit of 200 levels", 201),
        ("yaml", ALIAS_BOMB, "aliases expand past the limit", 21),
        ("json", "", "invalid JSON", 1),
        ("json", '{"a":\n[1,]}', "invalid JSON", 2),
        ("json", "{} {}", "trailing garbage", 1),
        ("json", "[" * 100_000, "limit of 200 levels", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_a_cause_and_a_line(kind, text, message, line):
    result = read(kind, text)
    assert message in result["error"]
    assert result["line"] == line


def test_json_survives_a_round_trip():
    value = {
        "numbers": [0, -1, 2**63 - 1, 0.1, 1.0, 1e300, 1 / 3],
        "text": 'é😀"\\\n\t\x00\x1b\x7f\x9b\u202e',
        "nested": [[], {}, [{"a": None, "b": True}], {"": False}],
    }
    output = driver("data", "json", stdin=json.dumps(value)).stdout
    assert json.dumps(json.loads(output)["value"]) == json.dumps(value)
    assert not set(output) & set("\x00\x1b\x7f\x9b\u202e")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    text = "select 'é€😀'\n\nfrom t\n"
    assert read("text", text.replace("\n", line_end).encode(encoding))["value"] == text


def test_bytes_that_are_not_utf8_stay_distinct():
    assert read("text", "'café – €5'".encode("cp1252"))["value"] == "'café – €5'"
    decoded = read("text", b" ".join(bytes([byte]) for byte in range(128, 256)))["value"]
    assert len(set(decoded.split(" "))) == 128
