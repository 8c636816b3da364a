import json
from pathlib import Path

import jupytext
import papermill
import pytest
import yaml

from latent_intentions.publish.pages import warnings_in
from latent_intentions.publish.pairing import declared_parameters

HERE = Path(__file__).parent
# tslearn compiles anew in each kernel, which takes longer than these chapters' small runs.
USE_TSLEARN = ("similarity", "player_types")
IMPORT_UNCOMPILED = """
import numba

numba.config.DISABLE_JIT = True
import tslearn.metrics
numba.config.DISABLE_JIT = False
"""


def raw_outputs(executed):
    cells = jupytext.read(executed).cells
    shown = [cell for cell in cells if "remove-cell" not in cell.metadata.get("tags", [])]
    outputs = [output for cell in shown for output in cell.get("outputs", [])]
    return [output for output in outputs if output.output_type != "display_data"]


@pytest.fixture(scope="session")
def output(tmp_path_factory):
    return tmp_path_factory.mktemp("chapters")


@pytest.fixture
def run_chapter(root, output, tmp_path, monkeypatch):
    """Run a chapter alone, with the small parameters of NAME.yml and no studies: its results."""

    def run(name):
        if name in USE_TSLEARN:
            (tmp_path / "startup.py").write_text(IMPORT_UNCOMPILED)
            monkeypatch.setenv("PYTHONSTARTUP", str(tmp_path / "startup.py"))
        notebook = jupytext.read(root / "notebooks" / f"{name}.py")
        parameters = yaml.safe_load((HERE / f"{name}.yml").read_text()) | {"output": str(output)}
        if reads_studies := "studies" in declared_parameters(notebook):
            parameters["studies"] = str(tmp_path / "absent")
        executed = tmp_path / f"{name}.ipynb"
        jupytext.write(notebook, executed)
        papermill.execute_notebook(
            executed,
            executed,
            parameters,
            cwd=tmp_path,
            progress_bar=False,
            request_save_on_cell_execute=False,
        )

        assert warnings_in(executed) == []
        assert raw_outputs(executed) == []
        if reads_studies:
            assert "Simulated" in executed.read_text()
        results = json.loads((output / "results" / f"{name}.json").read_text())
        assert results["data"] != "studies"
        return results

    return run
