import re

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
