from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Reference files that lie beside the checkout. They have their own licences and are not shipped."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no folder of reference samples lies beside the checkout")
    return folder
