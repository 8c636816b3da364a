"""`make reference`: fit the motives to the public studies, and store them in the library."""

import sys

from latent_intentions.intentions.fitting import fit_intentions
from latent_intentions.intentions.motives.reference import REFERENCE_FILE, write_reference
from latent_intentions.report.corpus import public_corpus


def main() -> None:
    corpus = public_corpus()
    if corpus.missing:
        sys.exit("The reference needs all the public studies. Run `make data` first.")
    two = fit_intentions(corpus.panel, 2, reference=None)
    three = fit_intentions(corpus.panel, 3, reference=None)
    write_reference({fit.model.motives: fit.model.parameters for fit in (two, three)}, corpus.panel)
    print(f"Wrote {REFERENCE_FILE}")


if __name__ == "__main__":
    main()
