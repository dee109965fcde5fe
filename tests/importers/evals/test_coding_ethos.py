import json


def test_both_ledgers_come_to_one_convention_and_a_missing_one_is_unknown(cells, synthetic, tmp_path):
    claude = {"input_tokens": 5, "cache_read_input_tokens": 30, "cache_creation_input_tokens": 5}
    events = [{"usage_kind": "cumulative", "usage": {"total_tokens": total}} for total in (0, 20, 20, 42)]
    nothing = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
    store = synthetic.ethos(
        tmp_path / "store",
        synthetic.ethos_run(usage_events=events),
        synthetic.ethos_run("off", ledger_sha256="", usage=nothing, status="timed_out", accepted=False),
        synthetic.ethos_run("static", usage=claude | {"output_tokens": 2, "total_tokens": 42}),
    )
    before = store.read_bytes()
    assert cells("arm accepted input_tokens cached_tokens total_tokens calls stopped_by", store) == [
        "full,1,40,30,42,2,",
        "off,0,,,,,timeout",
        "static,1,40,30,42,,",
    ]
    assert set(cells("seconds date task_kind", store)) == {"1.5,2026-03-05,bug"}
    assert store.read_bytes() == before


def test_experiments_are_never_mixed(make, refusal, synthetic, tmp_path):
    runs = [synthetic.ethos_run(), synthetic.ethos_run("off", experiment_id="second")]
    store = synthetic.ethos(tmp_path / "store", *runs)
    assert "--table" in refusal(store)
    assert "--format duckdb" in refusal(store, table="third")
    made = make(store, table="second")
    assert made.column("arm") == ["off"]
    assert made.report.left_out_rows == {"another experiment": 1}


def test_a_report_names_the_store(refusal):
    assert "token-economy.duckdb" in refusal(json.dumps({"kind": "coding_ethos.token_economy.v1"}))
