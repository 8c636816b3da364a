import re
import subprocess
import sys

import latent_intentions as li


def test_the_api_page_covers_the_public_names_and_its_example_runs(root, capsys):
    page = (root / "book" / "guide" / "api.md").read_text()
    assert set(re.findall(r"autofunction:: latent_intentions\.(\w+)", page)) >= set(li.__all__)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert -1.61 < float(capsys.readouterr().out.splitlines()[-1]) < 0


def test_each_table_of_results_is_included_once(root):
    guide = root / "book" / "guide"
    pages = "".join(page.read_text() for page in guide.glob("*.md"))
    included = re.findall(r"\{include\} results/(\S+)", pages)
    assert sorted(included) == sorted(file.name for file in (guide / "results").glob("*.md"))


def run_recipe(root, heading):
    page = (root / "book" / "guide" / "extending.md").read_text()
    exec(re.search(f"## {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    return names


def test_the_recipe_for_a_feature_finds_no_effect_where_there_is_none(root):
    weight = run_recipe(root, "Add a feature")["weight"]
    assert abs(weight["estimate"]) < 3 * weight["standard_error"] < 1


def test_the_recipe_for_a_model_enters_it(root):
    table = run_recipe(root, "Add a model")["table"]
    assert set(table.index) == {"Own last choice", "Finite mixture", "Answer the others"}
    assert table.loc["Answer the others", "log_score"] > -1.61


def test_the_recipe_for_a_study_sets_it_beside_the_others(
    root, studies_folder, tmp_path, monkeypatch
):
    columns = ["group", "participant", "round", "contribution"]
    keepers = li.simulate_panel(24, types={"free rider": 3, "cooperator": 1}, lengths=[10])
    keepers[columns].to_csv(tmp_path / "study.csv", index=False)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "raw").symlink_to(studies_folder)
    monkeypatch.chdir(tmp_path)
    found = run_recipe(root, "Add a study")
    assert (
        found["by_study"]["keep"].drop("mine").median()
        < 0.4
        < found["by_study"].loc["mine", "keep"]
    )
    assert found["table"]["log_score"].min() > -1.61


def test_mypy_sees_the_types_behind_the_public_names(root):
    expected = {
        "li.fit_intentions(panel)": "MotiveFit",
        "li.fit_intentions(panel, 4, form='features')": "IntentionFit",
        "li.cluster_players(panel)": "Typology",
        "li.peg.estimate_abilities(panel, '4x4')": "Abilities",
    }
    lines = ["import latent_intentions as li", "panel = li.simulate_panel()"]
    program = "\n".join([*lines, *(f"reveal_type({call})" for call in expected)])
    command = [sys.executable, "-m", "mypy", "--config-file=", "--ignore-missing-imports"]
    shown = subprocess.run([*command, "-c", program], cwd=root, capture_output=True, text=True)
    assert re.findall(r'Revealed type is ".*\.(\w+)"', shown.stdout) == list(expected.values())
