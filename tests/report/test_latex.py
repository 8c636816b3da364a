import shutil
import subprocess

import pandas as pd
import pytest

from latent_intentions.report.latex import latex_document, latex_table, latex_text


def test_latex_commands_stay_text():
    assert latex_text("\\input{x} 5% & $") == r"\textbackslash{}input\{x\} 5\% \& \$"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_any_text_compiles(tmp_path):
    codes = [*range(0x460), *range(0x2000, 0x2270), 0x4E2D, 0x1F600]
    texts = ["".join(map(chr, codes[start : start + 40])) for start in range(0, len(codes), 40)]
    cells = pd.DataFrame({"[a_b]": [*texts, "x", "x"]}, pd.Index([*texts, "[1]", "*"], name="#"))
    table = latex_table(cells, caption="50% {of} “it”\n\n^", label="a_b", index=True)
    (tmp_path / "a_b.tex").write_text(table, encoding="utf-8")
    (tmp_path / "all.tex").write_text(latex_document(["a_b.tex"]))
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert [line for line in run.stdout.splitlines() if line.startswith("!")] == []
    assert (tmp_path / "all.pdf").exists()
