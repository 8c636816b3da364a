from pathlib import Path

import jupytext
import pytest

from latent_intentions.publish.edition import REPORT_ONLY, Edition, read_contents

HERE = Path(__file__).parent
NOTEBOOKS = HERE.parents[1] / "notebooks"
CHAPTERS = sorted(file.stem for file in NOTEBOOKS.glob("*.py"))
HIDDEN = {"parameters", "remove-input", "remove-cell", "hide-input", "solution"}


def tags(cell):
    return cell.metadata.get("tags", [])


def test_every_notebook_is_in_the_table_of_contents(root):
    assert sorted([*Edition(root, root, read_contents(root)).chapters, *REPORT_ONLY]) == CHAPTERS


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_first_code_cell_documents_the_parameters(name):
    cells = jupytext.read(NOTEBOOKS / f"{name}.py").cells
    first = next(cell for cell in cells if cell.cell_type == "code")
    assert "parameters" in first.metadata["tags"]
    assert [line for line in first.source.splitlines() if line and "#" not in line] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_cell_on_the_page_is_a_wall_of_code(name):
    cells = jupytext.read(NOTEBOOKS / f"{name}.py").cells
    shown = [c for c in cells if c.cell_type == "code" and HIDDEN.isdisjoint(tags(c))]
    assert [cell.source for cell in shown if len(cell.source.splitlines()) > 20] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_chapter_is_run_by_a_test_of_its_own(name):
    assert f'run_chapter("{name}")' in (HERE / f"test_{name}.py").read_text()
