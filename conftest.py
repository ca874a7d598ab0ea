import pytest


def pytest_collectstart(collector):
    # Notebooks store plain text only, so nbval has nothing to compare rich output with.
    if isinstance(collector, pytest.File) and collector.path.suffix == ".ipynb":
        collector.skip_compare += ("text/html", "text/markdown")
