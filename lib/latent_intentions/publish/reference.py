"""`make reference`: fit the motives to the public studies, and store them in the library."""

import sys

import pandas as pd

from latent_intentions.intentions.fitting import fit_intentions
from latent_intentions.intentions.motives.model import MotiveModel, Parameters
from latent_intentions.intentions.motives.reference import REFERENCE_FILE, write_reference
from latent_intentions.intentions.motives.rewards import MOTIVES
from latent_intentions.report.corpus import public_corpus


def fit_reference(panel: pd.DataFrame) -> dict[tuple[str, ...], Parameters]:
    """The parameters of each set of motives, from the panel alone."""
    models = [fit_intentions(panel, count, reference=None).model for count in MOTIVES]
    return {model.motives: model.parameters for model in models if isinstance(model, MotiveModel)}


def main() -> None:
    corpus = public_corpus()
    if corpus.missing:
        sys.exit("The reference needs all the public studies. Run `make data` first.")
    write_reference(fit_reference(corpus.panel), corpus.panel)
    print(f"Wrote {REFERENCE_FILE}")


if __name__ == "__main__":
    main()
