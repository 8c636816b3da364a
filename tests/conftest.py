import importlib
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "studies_folder" in item.fixturenames:
            item.add_marker("studies")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def studies_folder():
    folder = ROOT / "data" / "raw"
    if not (folder / "studies").is_dir():
        pytest.skip("the public studies are absent; `make data` brings them")
    return folder


@pytest.fixture(scope="session")
def tslearn():
    """tslearn's metrics as plain Python: compiling them takes longer than these small inputs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numba.config, "DISABLE_JIT", True)
        return importlib.import_module("tslearn.metrics")


@pytest.fixture(scope="session")
def authors_sample(studies_folder):
    """The authors' teaching sample, as people x rounds x (own, others), columns as they are."""
    rows = pd.read_csv(studies_folder / "studies/hausladen_sample/1_pgg_10rounds.csv")
    rows = rows.sort_values(["uid", "period"])
    return rows[["contr_nrmd", "contr_oth_nrmd"]].to_numpy().reshape(362, 10, 2)


@pytest.fixture(scope="session")
def panel_of():
    """Turn people x rounds of shares, with NaN for a missed round, into groups of four."""

    def build(shares):
        shares = np.asarray(shares, dtype=float)
        person, index = np.nonzero(~np.isnan(shares))
        columns = {"group": person // 4, "round": index + 1, "share": shares[person, index]}
        return pd.DataFrame({"participant": [f"p{i:03d}" for i in person], **columns})

    return build
