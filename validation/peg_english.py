"""The English board: recovery of ability, and a DQN that is given ten times as long."""

import numpy as np
from benchmarks.tables import write_table
from validation.peg_recovery import DESIGN, rows

from latent_intentions.peg.agents import train_agent
from latent_intentions.peg.recovery import OURS, recover
from latent_intentions.peg.tuples import train_tuples

GAMES = 200_000
UPDATES = 32_000


def recovery() -> None:
    estimators = {OURS: {"force_intervals": True}}
    study = recover(train_tuples(games=GAMES), "english", estimators, range(10))
    method = f"""{DESIGN} The board is the English one; the learner trained on {GAMES:,} games. Our
        estimator gives no intervals on this board. Its coverage is that of the intervals which it
        withholds."""
    write_table("validate-peg-english", rows(study, "n-tuple learner, seed 0"), method=method)


def long_dqn() -> None:
    history = train_agent("english", updates=UPDATES).history
    quarters = history.groupby(np.ceil(4 * history["update"] / UPDATES))
    table = [
        {
            "Updates": f"{part['update'].max():,}",
            "Games played": f"{part['episodes'].max():,}",
            "Games won": f"{part['successes'].max():,}",
            "Mean pegs left": f"{32 - part['average_steps'].mean():.1f}",
            "Fewest": f"{32 - part['average_steps'].max():.0f}",
        }
        for _, part in quarters
    ]
    method = """The default DQN on the English board, from seed 0. Games are those of training so
        far; pegs are those that greedy evaluations left since the row above."""
    write_table("validate-peg-english-dqn", table, method=method)


if __name__ == "__main__":
    recovery()
    long_dqn()
