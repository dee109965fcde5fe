from onrecord.importers.request import Needs


def test_input_includes_the_cache_and_zeros_are_unknown(cells, synthetic):
    run = synthetic.tokenomy_run
    evidence = synthetic.tokenomy(
        run(), run("full", credits=0), run("router", (0, 0, 0), 0, exitCode=None, verified=False)
    )
    assert cells("arm accepted cost input_tokens cached_tokens model stopped_by date", evidence) == [
        "baseline,1,0.5,40,30,lab/small,,2026-03-05",
        "full,1,,40,30,,,2026-03-05",
        "router,0,,,,,error,2026-03-05",
    ]


def test_a_routed_arm_is_not_priced_as_the_baseline_model(cells, synthetic):
    runs = [synthetic.tokenomy_run(arm, (1_000_000, 1_000_000, 0), 0) for arm in ("baseline", "router")]
    needs = Needs(prices={"lab/small": {"input": 10, "cached": 1}})
    assert cells("cost", synthetic.tokenomy(*runs), needs=needs) == ["11", ""]


def test_version_1_has_pairs(cells, synthetic):
    pair = {"id": "sum", "baseline": synthetic.tokenomy_run(), "tokenomy": synthetic.tokenomy_run(credits=2)}
    evidence = {"version": 1, "baselineModel": "lab/small", "pairs": [pair]}
    assert cells("task arm cost", evidence) == ["sum,baseline,0.5", "sum,tokenomy,2"]
