import hashlib

import pytest

from onrecord.digests import digest_of, load_json
from onrecord.records.document import document_from_text

NOTE = "kind: revision\ndate: 2026-10-25\naction: note\nreason: Café\n"


def digest(text):
    document = document_from_text("r", "r.yaml", text)
    assert document.digest, document.problems
    return document.digest


@pytest.mark.parametrize("name", ["arrays", "french", "structures", "unicode", "values", "weird"])
def test_digests_agree_with_the_vectors_of_rfc_8785(shared, name):
    given, expected = (
        (shared / "samples/jcs" / side / f"{name}.json").read_bytes() for side in ("input", "output")
    )
    assert digest_of(load_json(given)) == "sha256:" + hashlib.sha256(expected).hexdigest()


def test_a_digest_is_over_the_record_as_written_with_no_default_filled_in():
    spelled = '{"action":"note","date":"2026-10-25","kind":"revision","reason":"Café"}'
    assert digest(NOTE) == "sha256:" + hashlib.sha256(spelled.encode()).hexdigest()
    assert digest(NOTE + "redact: false\n") != digest(NOTE)


@pytest.mark.parametrize(
    "text",
    [
        NOTE.replace("\n", "\r\n"),
        "# A comment\n---\n" + NOTE + "...\n",
        "{reason: 'Café', action: note, date: \"2026-10-25\", kind: revision}",
        NOTE.replace("Café", '"Caf\\u00e9"'),
        NOTE.replace("Café", ">-\n  Café"),
    ],
)
def test_layout_does_not_change_a_digest(text):
    assert digest(text) == digest(NOTE)


def test_equal_numbers_have_one_digest():
    baseline = "kind: baseline\ndate: 2026-10-25\nmeasurements: {a: {value: %s, source: Count}}"
    assert len({digest(baseline % number) for number in ("700", "700.0", "7e2", "+700")}) == 1
    assert digest(baseline % "700.1") != digest(baseline % "700")
