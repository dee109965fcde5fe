import json

import pytest

ROWS = [{"task": "007", "arm": "a", "accepted": True, "cost": 0}, {"task": 8, "arm": "a", "accepted": False}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
SAVED = {
    "lines": LINES,
    "blank lines, mark and CRLF": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "array": json.dumps(ROWS, indent=2),
    "minified array": json.dumps(ROWS),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_layout_gives_one_table(make, content):
    assert make(content).text == "task,arm,replicate,accepted,cost\n007,a,1,1,0\n8,a,1,0,\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES + '{"task": "c", "arm": "a", "cost": 1, "cost": 2}\n', "1:3: the key `cost` appears twice"),
        ('[\n{"task": "c", "task": "d"}]', "1:2: the key `task` appears twice"),
        (LINES + '\n{"task": "c", "ar', "1:4: this is not valid JSON"),
        (json.dumps(ROWS, indent=2)[:-2], "this is not valid JSON"),
        (json.dumps(ROWS) + json.dumps(ROWS), "this is not valid JSON"),
        (LINES + "[1]\n", "1:3: this row is not a JSON object"),
        (LINES + '\n{"task": "c", "arm": "a", "cost": NaN}', "1:4: cost: `nan` is not a finite number"),
        (json.dumps([*ROWS, {"task": "c", "arm": "a", "cost": [1]}]), "1:1: row 3, cost: `[1]` is not a"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(9),
)
def test_a_broken_row_is_named(refusal, content, message):
    assert message in refusal(content)


def test_a_key_that_first_appears_late_is_read(make):
    rows = "".join(f'{{"task": "t{number:05}", "arm": "a"}}\n' for number in range(30_000))
    assert make(rows + '{"task": "z", "arm": "a", "cost": 0.4}').column("cost")[-2:] == ["", "0.4"]


def test_map_reaches_into_an_object(make):
    content = '{"task": "a", "arm": "b", "usage": {"in": 12}}\n{"task": "c", "arm": "b", "usage": null}\n'
    assert make(content, map={"input_tokens": "usage.in"}).column("input_tokens") == ["12", ""]
