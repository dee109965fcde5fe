"""Every credential here is synthetic, and is put together at run time so that no scanner takes it for real."""

import re

import pytest

from support import rows

FILLER = "a1B2" * 6
ADDRESS = "someone@example.org"


def codes(problems):
    return [word for code in re.findall(r"`--allow (\w+)`", problems) for word in ("--allow", code)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"Key ghp_{FILLER}", "a credential"),
        (f"sk-ant-{FILLER}", "a credential"),
        ("AKIA" + "A1" * 8, "a credential"),
        (f"Bearer {FILLER}", "a credential"),
        (f"eyJ{FILLER}.eyJ{FILLER}.x", "a credential"),
        (f"postgres://reader:{FILLER}@db/usage", "a credential"),
        (f"export API_KEY={FILLER}", "a credential"),
        ("-----BEGIN " + "RSA PRIVATE KEY-----", "a credential"),
        (f"Ask <{ADDRESS}>", "an e-mail address"),
        ("Read from /home/someone/export.csv", "a home path"),
        ("file:///Users/someone/export.csv", "a home path"),
        (r"C:\Users\someone\export.csv", "a home path"),
    ],
)
def test_seal_stops_on_what_looks_private_and_never_prints_a_credential(project, text, kind):
    problems = project.drafts(body=text).refused("seal")
    assert re.match(rf"records/s/study.yaml:\d+: body: `.*` looks like {kind}", problems)
    assert FILLER not in problems and not project.path("seals").exists()
    project.ok("seal", *codes(problems))


def test_ordinary_text_raises_no_alarm(project):
    project.register(
        body="pass@1, react@18.2.0, git@example.org:a/b.git, https://example.org/home/page, input_tokens: 12000000, "
        "task-runner-with-a-very-long-name-2, sk-learn-is-a-library-for-models, ~/data, the password is not stored"
    )
    assert project.path("seals/study.json").is_file()


def test_a_credential_is_known_by_its_key(project):
    project.drafts(protocol={"arms": {"old": {}, "new": {"env": {"SERVICE_TOKEN": FILLER}}}})
    assert "arms.new.env.SERVICE_TOKEN: " in project.refused("seal")
    project.ok("seal", "--allow", FILLER)


def test_allowing_one_find_allows_no_other(project):
    project.drafts(body=f"{ADDRESS} and other@example.net")
    (problem,) = project.refused("seal", "--allow", ADDRESS).splitlines()
    assert "other@example.net" in problem
    project.ok("seal", "--allow", "all")


def test_add_stops_before_it_writes(project):
    command = ["add", "s", "n", "7", "--source", f"Mail from {ADDRESS}"]
    problems = project.register().refused(*command)
    assert problems.startswith(f"measurements.n.source: `{ADDRESS}` looks like an e-mail address")
    assert not project.path("measurements").exists()
    project.ok(*command, *codes(problems))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (rows(model="/home/someone/weights"), []),
        (rows(tasks=[ADDRESS]), []),
        (rows(), ["--confounder", f"operator={ADDRESS}"]),
    ],
)
def test_import_stops_before_it_writes(project, table, options):
    project.register(protocol={"tasks": 30, "confounders": ["operator"]})
    command = ["import", "s", project.results(table), *options]
    problems = project.refused(*command)
    assert "sealing is for good" in problems
    assert not project.path("tables").exists() and not project.path("runs").exists()
    project.ok(*command, *codes(problems))


def test_a_column_that_is_left_out_raises_no_alarm_and_is_not_stored(project):
    project.register().measure(rows(author=ADDRESS))
    assert not [file for file in project.path("").rglob("*.*") if ADDRESS in file.read_text("utf-8")]
