import io
import os
import subprocess
import sys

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


def test_a_themed_plot_that_comes_first_leaves_jupyter_showing_figures():
    script = (
        "import matplotlib.pyplot as plt\n"
        "from IPython import InteractiveShell\n"
        "from latent_intentions.drawing.theme import themed\n"
        "InteractiveShell.instance().enable_gui = lambda gui: None\n"
        "with themed(): plt.figure()\n"
        "print(plt.isinteractive())"
    )
    inline = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=inline, text=True) == "True\n"
    )
