import json

import pytest


@pytest.fixture
def expected(shared):
    return json.loads((shared / "samples" / "expected.json").read_text())


@pytest.fixture
def sample(shared, tmp_path):
    (tmp_path / "samples").symlink_to(shared / "samples")
    return lambda name: tmp_path / "samples" / name


def test_every_sample_log_gives_its_reference_figures(make, expected, sample):
    logs = {
        n: facts for n, facts in expected["files"].items() if facts.get("format") in ("claude-code", "codex")
    }
    assert {facts["format"] for facts in logs.values()} == {"claude-code", "codex"}
    for name, facts in logs.items():
        made, counts = make(sample(name), arm="a"), facts["tokens"]
        read, written = counts.get("cache_read_input_tokens", 0), counts.get("cache_creation_input_tokens", 0)
        wanted = {
            "calls": facts["n_observations"],
            "input_tokens": counts["input_tokens"] + read + written,
            "cached_tokens": counts.get("cached_input_tokens", read),
            "cache_write_tokens": written,
            "output_tokens": counts["output_tokens"],
            "cost": facts.get("cost_usd") or "",
        }
        assert {key: made.column(key) for key in wanted} == {key: [str(n)] for key, n in wanted.items()}, name
        assert made.report.sources[0].format == facts["format"]
        if "models" in facts:
            assert made.column("model") == ["+".join(facts["models"])]


@pytest.mark.parametrize("names", [("parent", "child"), ("child", "parent")])
def test_the_sample_fork_counts_its_parents_calls_once(make, expected, sample, names):
    made = make(*(sample(f"codex/fork/{name}.jsonl") for name in names), arm="a")
    pairs = zip(made.column("input_tokens"), made.column("output_tokens"), strict=True)
    child, parent = (int(all_input) + int(output) for all_input, output in pairs)
    family = expected["comparisons"]["codex fork family"]
    assert (child, child + parent) == (family["child_own_tokens"], family["total_tokens_by_cumulative"])
