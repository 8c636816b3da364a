import io

import matplotlib.pyplot as plt

from latent_intentions.drawing.theme import stamp_simulated


def test_the_mark_stays_clear_of_a_legend_along_the_top_when_saved():
    figure, axes = plt.subplots(figsize=(3, 2), layout="constrained")
    axes.plot([0, 1], label="A name that fills the whole width")
    legend = figure.legend(loc="outside upper center")
    stamp_simulated(figure)
    overlaps = []
    figure.canvas.mpl_connect(
        "draw_event",
        lambda _: overlaps.append(
            figure.texts[0].get_window_extent().overlaps(legend.get_window_extent())
        ),
    )
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    plt.close(figure)
    assert not overlaps[-1]
