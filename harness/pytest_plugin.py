"""`pytest --claims`. Every pytest run loads this module, so the engine is imported only when asked."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("claims", "Claim Harness")
    group.addoption("--claims", action="store_true", help="run suite files as tests, gated on the baseline")
    group.addoption("--claims-profile", choices=["quick", "full"], default="quick", help="default: quick")
    group.addoption("--claims-baseline", type=Path, metavar="FILE", help="default: baselines/<profile>.json")
    group.addoption("--claims-strict", action="store_true", help="fail any failing or inconclusive claim")


def pytest_configure(config: pytest.Config) -> None:
    if config.option.claims:
        from harness.cli._pytest import Claims

        config.pluginmanager.register(Claims(config))
