import pytest

from importers.agents.agent_logs import jsonl


@pytest.fixture
def saved(tmp_path):
    """Writes events to NAME.jsonl."""

    def saved(name, *events):
        path = tmp_path / f"{name}.jsonl"
        path.parent.mkdir(exist_ok=True)
        path.write_text(jsonl(*events))
        return path

    return saved
