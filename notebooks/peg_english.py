# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The English board
#
# The familiar board has 33 holes, and the aim is to leave one peg in the centre. With twice as many
# holes, the problem changes. Random play almost never wins, and most of the positions in a log of
# play occur in it only once. Can an agent still learn the game, and can we still measure ability?
# The experiments of {cite:t}`xu2025` stop at the small board.

# %% tags=["parameters"]
enumerate_english = True  # list every English position, which takes about 15 s and 1 GB
dqn_updates = 3000  # gradient steps that a deep Q-network is trained for
tuple_games = 200_000  # games that the n-tuple learner is trained on
peg_people = 100  # simulated peg solitaire players
peg_games = 50  # games that each of them plays
english_replications = 1  # times that the English study is repeated, with new people
estimator_rounds = None  # rounds of every ability estimator; None leaves each its own number
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

import latent_intentions as li
from latent_intentions.drawing import theme
from latent_intentions.peg.board import count_pegs
from latent_intentions.peg.moves import replay
from latent_intentions.peg.recovery import ORACLE, OURS, recover, scores_by_replication, summarise
from latent_intentions.peg.solver import Enumeration
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.figures.peg import plot_recovery
from latent_intentions.report.figures.peg_boards import animate_game, plot_game
from latent_intentions.report.text import counted, number
from latent_intentions.stats.estimate import Estimate

chapter = Chapter("peg_english", output)
board = li.peg.get_board("english")
start = board.start([16])
length = {} if estimator_rounds is None else {"rounds": estimator_rounds}
UNLISTED = "This part needs every position listed, and `enumerate_english` is off."

# %% [markdown]
# ## The size of the problem
#
# The solver is the one that we used on the small board. To fit in memory, it counts a position and
# its rotations and reflections as one. We use it to mark the learners' work, never to teach them.

# %%
exact = chapter.cached(li.peg.solve, board, 16, up_to_symmetry=True) if enumerate_english else None


# %% tags=["remove-input"]
def plot_layers(solution: Enumeration) -> Axes:
    """How many positions can arise after each number of jumps, and how many can still be won."""
    _, axes = plt.subplots(figsize=(theme.WIDTH, 3))
    axes.plot([len(layer) for layer in solution.reachable], color=theme.GREY, label="Can arise")
    axes.plot([len(layer) for layer in solution.winnable], color=theme.BLUE, label="Can be won")
    axes.set(xlabel="Jumps made", ylabel="Positions", yscale="log")
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.legend()
    return axes


# %% tags=["remove-input"]
if exact:
    chapter.figure(
        plot_layers(exact),
        "layers",
        caption="Early on almost any position can be won, and later few can. The vertical "
        "axis is logarithmic.",
        alt="Two arches of positions by jumps made, with the winnable one far below the other.",
    )
    chapter.say(f"""
        Of {exact.n_reachable:,} positions, {exact.n_winnable:,} can still be won. There are
        {exact.solutions:,} solutions, and yet random play finishes in the centre once in
        {1e-6 / exact.random_win:.0f} million games. It leaves {exact.random_pegs:.1f} pegs on
        average.
    """)
else:
    chapter.say(UNLISTED)

# %% [markdown]
# ## Two learners
#
# The first is the deep Q-network of the small board, with the same settings.
#
# The second follows the 2048 player of {cite:t}`szubert2014`. It learns the value of an
# *afterstate*, the position that a jump leaves. To choose, it makes each legal jump in its head and
# compares the results.
#
# It stores those values in an *n-tuple network*. A few rectangular windows are laid on the board.
# Each window has a table, with an entry for every pattern of pegs that it could show, and a
# position's value is the sum of the entries for the patterns on view. A window shares its table
# with its rotations and reflections.
#
# A win scores 0 and any other ending $-5$ for each peg. The tables start at 0, so whatever is
# untried looks good, and gets tried. After each game, the value of every position in it moves
# towards the values that followed and the final score. This is *temporal-difference learning*.
# Training games open with up to ten random jumps.

# %% tags=["remove-input"]
stalls = Claim(
    key="peg_stalls",
    statement="Training that suffices for 4×4 peg solitaire falls short on the English board",
    source="Xu",
    theirs="expected; not run",
    measure=f"The fewest pegs that a DQN's greedy play leaves within {dqn_updates:,} updates",
    above=1.5,
    spec=".1f",
)

# %%
dqn = chapter.cached(li.peg.train_agent, board, seed=seed, updates=dqn_updates)
learner = chapter.cached(li.peg.train_tuples, board, games=tuple_games, seed=seed)


# %% tags=["remove-input"]
def plot_pegs_left(curves: dict[str, pd.Series]) -> Axes:
    """The pegs that greedy play leaves, by the number of training games, which is the index."""
    _, axes = plt.subplots(figsize=(theme.WIDTH, 3))
    for label, pegs in curves.items():
        axes.plot(pegs[pegs.index > 0], label=label)
    axes.axhline(1, color=theme.INK, linestyle="--", linewidth=0.8)
    axes.set(xlabel="Training games", ylabel="Pegs left", xscale="log", ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.legend()
    return axes


# %% tags=["remove-input"]
dqn_pegs = count_pegs(start)[0] - dqn.history.set_index("episodes")["average_steps"]
chapter.figure(
    plot_pegs_left(
        {
            "Deep Q-network": dqn_pegs,
            "n-tuple learner": learner.history.set_index("games")["pegs_left"],
        }
    ),
    "learning",
    caption="Each learner's greedy game from the start, as training goes on: the fewer pegs left, "
    "the better. The dashed line is one peg, and the horizontal axis is logarithmic.",
    alt="Pegs left against training games, on a logarithmic axis, for the two learners.",
)
fewest = dqn_pegs.min()
chapter.claim(stalls, Estimate.exact(fewest))
winning = learner.history.loc[learner.history["won"], "games"]
centre = (
    f"It first finishes in the centre at the check after {winning.min():,} games."
    if len(winning)
    else f"It does not finish in the centre within {tuple_games:,} games."
)
by_then = learner.history[learner.history["games"] <= dqn_pegs.index.max()]
chapter.say(f"""
    That result is for one seed. In the {dqn_pegs.index.max():,} games that the network plays, its
    best is {counted(int(fewest), "peg")}. In as many games, the n-tuple learner's best is
    {counted(int(by_then["pegs_left"].min()), "peg")}. {centre}
""")

# %% [markdown]
# This is not a fair contest between the two methods. The n-tuple learner uses the rules to see each
# jump's result, it is told the board's symmetries, and its games are so cheap that it plays far
# more of them. The network is *model-free*: it has none of these advantages, and learns only from
# the jumps that it makes.

# %% tags=["remove-input"]
rollout = li.peg.greedy_games(learner, board, start)[0]
chapter.figure(
    plot_game(board, rollout),
    "rollout",
    caption=f"After training, the n-tuple learner's greedy game has "
    f"{counted(len(rollout) - 1, 'jump')}. The orange peg is about to jump.",
    alt="Rows of English boards, each with one peg fewer than the last.",
)
chapter.image(
    animate_game(board, rollout),
    "rollout",
    "gif",
    caption="The same game, played out.",
    alt="An animation of the game, one jump at a time.",
)

# %% [markdown]
# ## Where the network stalls, and why
#
# A DQN learns from the rewards that it meets. Until it wins a game, the prize for winning is not in
# its data, and all that it can learn is to leave fewer pegs. That is a slow guide. A position may
# be lost long before the jumps run out, and still end with few pegs.

# %% tags=["remove-input"]
network = li.peg.NetworkValues(dqn.network, board)
attempt, met = li.peg.greedy_games(network, board, start)[0], dqn.history.iloc[-1]
chapter.say(f"""
    In training the network played {met["episodes"]:,.0f} games and won {met["successes"]:,.0f}. Its
    best checkpoint makes {len(attempt) - 1} jumps, and leaves
    {counted(int(count_pegs(attempt[-1])), "peg")}.
""")
lost = np.flatnonzero(~exact.can_win(board.canonical(attempt))) if exact else []
if len(lost):
    chapter.say(f"""
        The solver shows that jump {lost[0]} loses the game, which is
        {counted(len(attempt) - 1 - int(lost[0]), "jump")} before any reward could say so. To do
        better it must change that jump and then find a whole new ending, which an occasional random
        jump seldom does.
    """)

# %% [markdown]
# A stall need not be final. Each peg saved brings play nearer to a win, until exploration meets
# one. In the guide's validation study the same network trains for much longer, and does learn to
# finish in the centre. So the stall is a cost in training, and not a limit of model-free learning.
#
# ## Knowing a solution, and knowing the game
#
# One solution can be learned by heart. A harder test starts from positions drawn uniformly among
# all those that can still be won, many of which have only a narrow way out.

# %% tags=["remove-input"]
if exact:
    rng = np.random.default_rng(seed)
    drawn = {pegs: rng.choice(exact.winnable[32 - pegs], 1000) for pegs in (26, 22, 16, 10)}
    wins = pd.DataFrame(
        {
            f"{pegs} pegs": {
                name: board.won(li.peg.greedy_games(values, board, positions)[:, -1]).mean()
                for name, values in (("Deep Q-network", network), ("n-tuple learner", learner))
            }
            for pegs, positions in drawn.items()
        }
    )
    chapter.table(
        wins.rename_axis("Learner"),
        "positions",
        caption="The share of greedy games won, from 1,000 winnable positions of each size. Each "
        "figure has a 95% margin of at most about 3 percentage points.",
        formats=".0%",
    )
    chapter.say(f"""
        After {tuple_games:,} games the n-tuple learner wins from
        {wins.loc["n-tuple learner", "22 pegs"]:.0%} of the positions with 22 pegs. The guide's
        benchmark trains it for longer. Its random openings pass through some of these positions,
        so this measures breadth of play, and not play in positions never seen. Its settings were
        also chosen by its wins from positions with 22 pegs, which flatters that figure a little.
    """)
    chapter.record(wins_from_22_pegs=wins.loc["n-tuple learner", "22 pegs"])
else:
    chapter.say(UNLISTED)

# %% [markdown]
# ## Ability, when positions are seen once
#
# We simulate people as on the small board, now following the n-tuple learner's values. The
# estimator is unchanged, and is again told the mean of $\log\beta$. Its small network cannot copy
# the learner's millions of table entries, and has to judge a position from others like it.
#
# On this board the estimator gives no intervals. To show why, we force it to compute them as it
# does on the small board, and count how many hold the truth.

# %%
seeds = range(seed, seed + english_replications)
forced = {OURS: length | {"force_intervals": True}}
study = chapter.cached(recover, learner, board, forced, seeds, people=peg_people, games=peg_games)

# %% tags=["remove-input"]
truth = study.query("estimator == @OURS and replication == @seed")["truth"].to_numpy()
moves = chapter.cached(li.peg.simulate_moves, learner, board, truth, peg_games, seed=seed)
visits = pd.Series(replay(moves, board).position).value_counts()
chapter.say(f"""
    The first log's {len(moves):,} moves are made in {len(visits):,} positions, and
    {(visits == 1).mean():.0%} of those occur once.
""")
as_given = study.copy()
as_given.loc[study["estimator"] == OURS, ["low", "high"]] = np.nan
chapter.figure(
    plot_recovery(as_given, [OURS, ORACLE]),
    "recovery",
    caption="Dots that rise from left to right have the right order, and dots on the dashed line "
    f"have the right size as well. Each is one of {peg_people} people who play {peg_games} games. "
    "Only the oracle gives 95% intervals.",
    alt="Two scatter plots of estimated against true beta, each beside the line of equality.",
    simulated=True,
)
table = summarise(study)
chapter.table(
    table.drop(columns="Coverage"),
    "recovery",
    caption=f"Recovery on the English board, from {counted(english_replications, 'replication')}, "
    "by the measures of the previous chapter. The guide reports ten replications.",
    formats=".3f",
    simulated=True,
)

# %% [markdown]
# ## Where it breaks
#
# To put people in order, it is enough that abler people make jumps which the fitted $Q$ likes more.
# To say that one person has twice another's $\beta$, the fitted $Q$ must be right. A good jump that
# the network cannot recognise looks like carelessness, and that costs the ablest people most. The
# estimator's calibration cannot see this error, since it simulates from the fitted $Q$.

# %% tags=["remove-input"]
ours = table.loc[OURS]
people = study[study["estimator"] == OURS]
ablest = people.nlargest(max(1, len(people) // 10), "truth")
advice = (
    "That is far from the 95% that they promise, and is why the estimator withholds them."
    if ours["Coverage"] < 0.85
    else "In the guide's larger study they fall far short of 95%, so the estimator withholds them."
)
chapter.say(f"""
    The rank correlation is {number(ours["Spearman"], ".3f")}, beside the oracle's
    {table.loc[ORACLE, "Spearman"]:.3f}. The ablest tenth average a true $\\beta$ of
    {ablest["truth"].mean():.1f} and an estimate of {ablest["beta"].mean():.1f}.

    Of the forced intervals, {ours["Coverage"]:.0%} hold the truth, beside
    {table.loc[ORACLE, "Coverage"]:.0%} of the oracle's. {advice} On this board, use the order of
    the estimates and not their ratios.
""")

# %% [markdown]
# ## Key ideas
#
# - A reward teaches nothing until exploration meets it.
# - Knowing the rules, and the symmetries, is an advantage. Say so when you compare learners.
# - Test an agent away from its favourite line of play.
# - The order of people's abilities survives a wrong $Q$ better than their ratios do.
#
# ## Exercises
#
# **1.** Do we need a model at all? Rank the simulated people by how many of their games end with
# one peg, and by the average length of their games.

# %% tags=["solution"]
jumps = moves.groupby(["participant", "game"]).size().unstack()
scores = {"one-peg finishes": (jumps == 31).sum(axis=1), "length": jumps.mean(axis=1)}
fits = {
    name: score.rank().corr(pd.Series(truth).rank()) if score.nunique() > 1 else np.nan
    for name, score in scores.items()
}
by_moves = scores_by_replication(study).loc[(OURS, seed), "Spearman"]
moral = (
    "So with this many games, a plain score orders people about as well as the model does."
    if fits["length"] > by_moves - 0.02
    else "So the model orders people better than the length of their games does."
)
chapter.say(f"""
    The rank correlation with true ability is {number(fits["one-peg finishes"], ".3f")} for games
    that end with one peg, and {number(fits["length"], ".3f")} for length. On the same log, the
    estimator reaches {number(by_moves, ".3f")}. {moral}
""")

# %% [markdown]
# **2.** How many different first jumps are there, once symmetry is allowed for? What can the first
# move of a game tell us about ability?

# %% tags=["solution"]
openings = board.play(start[0], np.flatnonzero(board.legal(start[0])))
chapter.say(f"""
    The {len(openings)} jumps lead to {counted(len(set(board.canonical(openings))), "position")} up
    to symmetry. A choice among equals says nothing about $\\beta$.
""")

# %% tags=["remove-cell"]
chapter.record(dqn_pegs=fewest, spearman=ours["Spearman"], forced_coverage=ours["Coverage"])
chapter.finish(
    f"On the 33-hole board, moves rank simulated players by ability with a correlation of "
    f"{number(ours['Spearman'])}, but cannot be trusted to say how far apart they are."
)
