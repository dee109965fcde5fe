import json
from pathlib import Path

from jsonschema import Draft202012Validator

from support import rows, run

SCHEMAS = Path(__file__).parents[2] / "schemas"
REGENERATE = "schemas/ has drifted from the models. Run `make generated`."


def contents(folder):
    return {file.name: file.read_text("utf-8") for file in folder.iterdir()}


def test_the_exported_schemas_are_those_that_a_site_publishes(project):
    assert contents(SCHEMAS) == contents(project.build() / "data/schemas"), REGENERATE


def test_schema_prints_each_one_and_each_is_valid():
    for name, text in contents(SCHEMAS).items():
        printed = run("schema", name.removesuffix(".json")).out
        Draft202012Validator.check_schema(json.loads(printed))
        assert printed == text, REGENERATE


def test_without_a_kind_the_schema_admits_any_record_and_no_typed_verdict(project):
    project.register().measure(rows())
    project.ok("add", "s", "accounts", "7", "--source", "Count")
    project.revise("remark", "note")
    project.build()
    validator = Draft202012Validator(json.loads(run("schema").out))
    records = [item["record"] for item in project.published("records.json")["records"]]
    assert {record["kind"] for record in records} == {
        "study",
        "protocol",
        "hypothesis",
        "run",
        "baseline",
        "revision",
    }
    for record in records:
        assert validator.is_valid(record)
        assert not validator.is_valid(record | {"verdict": "supported"})


def test_an_unknown_kind_is_wrong_usage():
    assert run("schema", "hunch").code == 2
