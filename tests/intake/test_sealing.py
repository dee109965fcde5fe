import hashlib
import json

from support import CLAIM, rows


def seal_of(project, record_id):
    return json.loads(project.path(f"seals/{record_id}.json").read_bytes())


def sealed_ids(project):
    return sorted(file.stem for file in project.root.glob("records/*/seals/*"))


def test_each_seal_follows_the_one_before_by_a_digest_that_anyone_can_make(project, set_clock):
    set_clock("2026-10-25T09:00:00+00:00")
    project.register()
    study, protocol = seal_of(project, "study"), seal_of(project, "protocol")
    spelled = json.dumps(study, sort_keys=True, separators=(",", ":"))
    assert (study["after"], study["sealed_at"]) == ([], "2026-10-25T09:00:00Z")
    assert protocol["after"] == ["sha256:" + hashlib.sha256(spelled.encode()).hexdigest()]


def test_seal_prints_the_rule_and_warns_of_a_design_that_cannot_decide(project):
    result = project.drafts(protocol={"tasks": ["a", "b"]}).ok("seal")
    assert "20%" in result.out.partition("s/h1: ")[2]
    assert "Warning: s/h1:" in result.err


def test_a_claim_about_a_protocol_that_is_not_there_is_sealed_with_a_warning(project):
    assert "protocl" in project.register().seal("h2", "hypothesis", **CLAIM, protocol="protocl").err


def test_only_the_drafts_named_are_sealed(project):
    project.drafts().drafts("other")
    assert "Seal it first, or together with this" in project.refused("seal", "s/h1")
    assert "Did you mean `protocol`?" in project.refused("seal", "s/protocl")
    project.ok("seal", "s/study", "s/h1")
    assert sealed_ids(project) == ["h1", "study"]


def test_one_bad_draft_stops_the_seal_of_every_study(project):
    project.drafts().drafts("other", claim={"metric": "speed"}).refused("seal")
    assert sealed_ids(project) == []


def test_a_reference_that_could_never_be_mended_is_not_sealed(project):
    assert "names no sealed claim" in project.drafts(body="See [[s/h9.verdict]].").refused("seal")
    project.register(body="See [[s/h1.verdict]].")


def test_pinned_files_go_into_the_seal_by_their_digests(project):
    project.drafts(protocol={"runner": {"ceiling": {"cost": 1}, "pins": ["prompt.txt"]}})
    assert "`prompt.txt` is not a file" in project.refused("seal")
    (project.root / "prompt.txt").write_bytes(b"Mend it.")
    project.ok("seal")
    assert seal_of(project, "protocol")["pins"] == {
        "prompt.txt": "sha256:" + hashlib.sha256(b"Mend it.").hexdigest()
    }


def test_a_typo_is_mended_by_unsealing_even_after_the_edit(project):
    project.register().drafts(protocol={"title": "Spelled right"})
    assert "onrecord unseal s/protocol" in project.refused("check")
    assert project.ok("unseal", "s/protocol").out == "s/protocol is a draft again.\ns/h1 is a draft again.\n"
    assert sealed_ids(project) == ["study"]
    project.ok("seal")
    project.ok("check")


def test_nothing_that_a_run_follows_is_unsealed(project):
    project.register().measure(rows(), "--id", "r1")
    for target in ("s/h1", "s/r1"):
        assert "`r1` would be reopened, and it is a run" in project.refused("unseal", target)
    assert sealed_ids(project) == ["h1", "protocol", "r1", "study"]


def test_nothing_committed_is_unsealed(project):
    commit = project.register().commit()
    project.seal("h2", "hypothesis", **CLAIM)
    assert f"is committed, in {commit[:12]}" in project.refused("unseal", "s/h1")
    project.ok("unseal", "s/h2")
    assert "`h2` is not sealed" in project.refused("unseal", "s/h2")
    assert project.run("unseal", "s").code == 2
