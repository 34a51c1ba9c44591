import pytest

from tests.cli.running import move_home


@pytest.fixture(autouse=True)
def no_config(monkeypatch, tmp_path):
    move_home(monkeypatch, tmp_path)
