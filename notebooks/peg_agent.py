# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # An agent learns peg solitaire
#
# So far we have asked what people want. Now suppose that we know: they want to solve a puzzle.
# What differs between them is how able they are. To measure ability from moves, we need a task
# whose every position we can list, and a notion of how good each move is. This chapter supplies
# both, by solving a small game exactly and then letting a neural network learn it from play.

# %% tags=["parameters"]
dqn_updates = 3000  # gradient steps that a deep Q-network is trained for
dqn_seeds = 3  # agents trained, each from its own seed
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

import latent_intentions as li
from latent_intentions.drawing import theme
from latent_intentions.peg.board import Board, count_pegs
from latent_intentions.peg.dqn import Training
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.peg_boards import animate_game, plot_game, plot_position
from latent_intentions.report.text import counted, listed
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("peg_agent", output)
board = li.peg.get_board("4x4")

# %% [markdown]
# ## The game
#
# Every hole but one holds a peg. A peg jumps over a neighbour, along a row or a column, into an
# empty hole, and the neighbour is removed. The game ends when no jump is left, and is won if one
# peg remains. A board of $H$ holes starts with $H-1$ pegs, so a win takes $H-2$ jumps.
#
# We follow the experiments of {cite:t}`xu2025`, and use the same rewards: $-1$ for each jump and,
# at the end, $+100$ for a win or else $-5$ for each peg beyond the first. Later rewards are
# discounted by $\gamma = 0.99$. The state $s$ is the pattern of pegs, which we also call a
# *position*, and an action $a$ is a jump.


# %% tags=["remove-input"]
def plot_starts(boards: list[Board]) -> np.ndarray:
    """Each board at one of its starts, with its holes numbered."""
    widths = [max(board.cells)[0] + 1 for board in boards]
    _, panels = plt.subplots(1, len(boards), figsize=(theme.WIDTH, 3), width_ratios=widths)
    for board, width, axes in zip(boards, widths, panels, strict=True):
        empty = board.start_holes[0]
        plot_position(board, int(board.start(empty)), axes)
        for hole, (row, column) in enumerate(board.cells):
            ink = theme.INK if hole == empty else "white"
            axes.text(column, row, str(hole), ha="center", va="center_baseline", color=ink)
        axes.set_ylim((width - 1 + max(widths)) / 2, (width - 1 - max(widths)) / 2)
    return panels


# %% tags=["remove-input"]
chapter.figure(
    plot_starts([board, li.peg.get_board("english")]),
    "boards",
    caption="The 4×4 board and the English board, each at a start. Holes are numbered row by row.",
    alt="A square of 16 numbered holes and a cross of 33, each with one hole empty.",
)

# %% [markdown]
# ## The exact answer
#
# Each jump removes a peg, so no position can recur. We can list all positions after one jump, then
# all after two, and so on, and work back from the wins to mark those that can still be won. By
# symmetry the small board has only three kinds of start.

# %%
kinds = {"Corner": 0, "Edge": 1, "Inner": 5}
exact = {kind: li.peg.solve(board, hole) for kind, hole in kinds.items()}
optimal = li.peg.optimal_values(board)

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {
            "Empty hole": kind,
            "Positions": solution.n_reachable,
            "Winnable": solution.n_winnable,
            "Possible games": solution.games,
            "Solutions": solution.solutions,
            "Random play wins": solution.random_win,
            "Fewest pegs": solution.fewest_pegs,
        }
        for kind, solution in exact.items()
    ),
    "exact",
    caption="The 4×4 board can be won only if an edge hole starts empty. Counts are for one "
    "start, with no use of symmetry.",
    formats={"Random play wins": ".1%"},
    index=False,
)
edge, starts = exact["Edge"], board.start(board.start_holes)
chapter.say(f"""
    Only the {len(starts)} edge starts can be won, so we play those. With perfect play, the
    discounted rewards from such a start add up to {optimal(starts).max():.1f}. A *solution* is a
    sequence of jumps that wins. Solutions make up {edge.solutions / edge.games:.0%} of the possible
    games, yet random play wins only {edge.random_win:.1%} of the time. The reason is that winning
    games are the longest, and each extra choice makes a particular game less likely.
""")

# %% [markdown]
# ## Learning from play
#
# The *action value* $Q(s,a)$ is the discounted reward from making jump $a$ in position $s$ and
# playing well afterwards. A deep Q-network, or DQN {cite:p}`mnih2015`, reads the flattened board
# and gives a value for each jump. It is never told the rules, only which jumps are legal now. After
# a jump leads to $s'$ with reward $r$, it moves $Q(s,a)$ towards
#
# $$
# r + \gamma \max_{a' \text{ legal in } s'} \bar Q(s', a'),
# $$
#
# where the maximum is 0 if the game is over, and $\bar Q$ is an older copy of the network. One such
# move, made for a batch of jumps at once, is an *update*. Four devices make this work.
#
# | Device | What it does | Why |
# | --- | --- | --- |
# | Replay | Learns from random batches of past jumps | Successive jumps are alike |
# | Exploration | Jumps at random, with a falling chance $\varepsilon$ | Untried means unknown |
# | Target network $\bar Q$ | Copies $Q$ only now and then | The aim would move with each update |
# | Masks | Leave out illegal jumps, in play and in the maximum | Their values are never trained |
#
# At intervals we stop exploring and play each start *greedily*, always taking the jump with the
# highest $Q$. The network as it stands at such a moment is a *checkpoint*. We keep the checkpoint
# that solves the most starts. Ties go to the one with more jumps on average, since each jump
# removes a peg, and then to the earliest.

# %% tags=["remove-input"]
learns = Claim(
    key="peg_dqn",
    statement="A deep Q-network learns to solve 4×4 peg solitaire",
    source="Xu",
    theirs="success rises towards 100%",
    measure="The share of solvable starts that the kept checkpoints solve",
    above=0.8,
    spec=".0%",
)

# %%
runs = [
    chapter.cached(li.peg.train_agent, board, seed=seed + n, updates=dqn_updates)
    for n in range(dqn_seeds)
]


# %% tags=["remove-input"]
def plot_training(runs: list[Training], full_game: int) -> np.ndarray:
    """Greedy success and steps by update. The first run is bold; a dot marks each one's best."""
    _, panels = plt.subplots(1, 2, figsize=(theme.WIDTH, 3))
    for axes, score in zip(panels, ("success_rate", "average_steps"), strict=True):
        for run, colour in zip(runs, cycle(theme.PALETTE)):
            style = {"lw": 1.8} if run is runs[0] else {"lw": 1, "alpha": 0.7}
            curve = run.history.set_index("update")[score]
            axes.plot(curve, color=colour, label=f"Seed {run.seed}", **style)
            axes.plot(run.best_update, run.best[score], "o", color=colour, mec="white", zorder=3)
        axes.set_xlabel("Updates")
    panels[0].set(ylabel="Starts solved", ylim=(-0.03, 1.05))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[1].set_ylabel("Average jumps")
    panels[1].axhline(full_game, color=theme.INK, linestyle="--", linewidth=0.8)
    panels[1].legend(loc="lower right")
    return panels


# %% tags=["remove-input"]
chapter.figure(
    plot_training(runs, board.n_holes - 2),
    "training",
    caption="Greedy play on the eight starts improves with training, but not steadily. A dot marks "
    "the checkpoint that is kept, and the dashed line the jumps of a winning game.",
    alt="Success rate and average number of jumps against updates, a line for each seed.",
)
chapter.table(
    pd.DataFrame(
        {
            "Seed": run.seed,
            "Kept at update": run.best_update,
            "Games played by then": int(run.best["episodes"]),
            "Success": run.best["success_rate"],
            "Average jumps": run.best["average_steps"],
            "Success at the end": run.history["success_rate"].iloc[-1],
        }
        for run in runs
    ),
    "checkpoints",
    caption="The checkpoint that is kept, and the last one beside it.",
    formats={"Success": ".0%", "Success at the end": ".0%", "Average jumps": ".1f"},
    index=False,
)
solved = np.mean([run.best["success_rate"] for run in runs])
chapter.claim(learns, Estimate.exact(solved))
later = pd.concat(
    run.history.loc[run.history["update"] > run.best_update, "success_rate"]
    < run.best["success_rate"]
    for run in runs
)
unlearning = "So a DQN can unlearn, which is why we keep the best checkpoint and not the last."
chapter.say(f"""
    Greedy play has no chance in it, so that share is exact for the {counted(len(runs), "agent")}
    trained here, and has no interval. The guide's benchmark trains ten. Of the
    {counted(len(later), "evaluation")} that came after a kept checkpoint, {later.sum()} solved
    fewer starts than it did. {unlearning if later.any() else ""}
""")

# %% [markdown]
# ## Watching it play
#
# We save the first agent's checkpoint, load it again, and let it play every start. The file holds
# numbers alone, so loading one that somebody sends you runs none of their code.

# %%
file = chapter.output / "checkpoints" / "peg-4x4.pt"
file.parent.mkdir(parents=True, exist_ok=True)
li.peg.save_checkpoint(runs[0].network, file)

agent = li.peg.NetworkValues(li.peg.load_checkpoint(file), board)
games = li.peg.greedy_games(agent, board, starts)

# %% tags=["remove-input"]
rollout = pd.unique(games[count_pegs(games[:, -1]).argmin()])
chapter.figure(
    plot_game(board, rollout),
    "rollout",
    caption=f"The first agent's best game has {counted(len(rollout) - 1, 'jump')}. Read it from "
    "left to right; the orange peg is about to jump.",
    alt="A row of boards, each with one peg fewer than the last and an arrow for the next jump.",
)
chapter.image(
    animate_game(board, rollout),
    "rollout",
    "gif",
    caption="The same game, played out.",
    alt="An animation of the game, one jump at a time.",
)

# %% [markdown]
# ## Where it breaks
#
# To win from every start, an agent needs one good path from each. It does not need the right
# values anywhere else. Since we know the exact $Q$, we can look.

# %%
winnable = optimal.positions[optimal.q.max(axis=1) > 0]
from_anywhere = board.won(li.peg.greedy_games(agent, board, winnable)[:, -1]).mean()
legal = board.legal(optimal.positions)
miss = np.abs(agent(optimal.positions)[legal] - optimal.q[legal]).mean()

# %% tags=["remove-input"]
chapter.say(f"""
    The first agent wins from {runs[0].best["success_rate"]:.0%} of the starts, and from
    {from_anywhere:.0%} of the {len(winnable):,} unfinished positions that can be won. Its values
    miss the exact ones by {miss:.0f} points on average, where a win is worth 100. Read a learned
    $Q$ as one player's opinion of the moves. The next chapter shows that, for measuring ability,
    an opinion can serve better than the truth.
""")

# %% [markdown]
# ## Key ideas
#
# - Solve a small case exactly first. It says which starts can be won, and what chance would do.
# - Mask illegal actions wherever a maximum or a probability is taken.
# - Judge an agent by greedy play, and keep its best checkpoint.
# - Solving a task does not show that the learned values are right.
#
# ## Exercises
#
# **1.** Start with hole 1 empty. In which holes can the last peg stand?

# %% tags=["solution"]
last_holes = board.observe(edge.winnable[-1]).argmax(axis=1)
chapter.say(f"The winning positions have their peg in holes {listed(last_holes)}.")

# %% [markdown]
# **2.** With the default settings, news of a win travels back only one jump for each copy to the
# target network. The `QUICK_SETTINGS` below put the rest of the game's actual rewards in place
# of $r$, and learn at a higher rate. How soon do they solve every start?

# %%
QUICK_SETTINGS = {
    "lookahead": 14,  # a whole game's rewards in each target
    "huber": 100.0,  # no damping of large errors
    "learning_rate": 0.01,
    "explore_for": 200,
    "synchronise_every": 10,
    "evaluate_every": 25,
}

# %% tags=["solution"]
settings = QUICK_SETTINGS | {"updates": dqn_updates, "stop_when_solved": True}
quick = chapter.cached(li.peg.train_agent, board, seed=seed, **settings)
chapter.say(f"""
    The quick settings solve {quick.best["success_rate"]:.0%} of the starts at update
    {quick.best_update:,}. From the same seed, the default settings solve
    {runs[0].best["success_rate"]:.0%} at update {runs[0].best_update:,}.
""")

# %% tags=["remove-cell"]
chapter.record(
    positions=edge.n_reachable, solutions=edge.solutions, solved=solved, from_anywhere=from_anywhere
)
chapter.finish(
    f"A neural network learns from play to win {runs[0].best['success_rate']:.0%} of the solvable "
    f"starts of 4×4 peg solitaire, and wins from {from_anywhere:.0%} of all winnable positions."
)
