"""What the chapters say of types that rest on a small sample."""

from latent_intentions.clustering.choice import ENOUGH_UNITS
from latent_intentions.clustering.trajectories import Trajectories
from latent_intentions.report.text import counted


def too_few_groups(play: Trajectories) -> str:
    """A sentence that withholds judgement on a small sample, or "" for a large enough one."""
    units = play.people["unit"].nunique()
    if units >= ENOUGH_UNITS:
        return ""
    groups = counted(units, "independent unit")
    return f"With only {groups}, we cannot tell how many types there are."
