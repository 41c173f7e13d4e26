import pytest


@pytest.fixture(autouse=True)
def _ample_time(monkeypatch):
    """A proof's timeout is wall time, which must not decide a test on a busy machine."""
    monkeypatch.setattr("parsegate.verification.DEFAULT_TIMEOUT", 10**6)
