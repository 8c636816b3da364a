from . import peg as peg
from .baselines.bayesian.fit import fit_bayesian_types as fit_bayesian_types
from .baselines.classo import fit_classo as fit_classo
from .baselines.mixture import fit_mixture as fit_mixture
from .clustering.dtw import dtw_matrix as dtw_matrix
from .clustering.typology import cluster_players as cluster_players
from .economy.corpus import simulate_panel as simulate_panel
from .evaluation.comparison import compare_models as compare_models
from .evaluation.treatments import compare_treatments as compare_treatments
from .intentions.fitting import fit_intentions as fit_intentions
from .panel.reading.experiment import read_panel as read_panel
from .panel.studies.catalogue import load_strategy_tables as load_strategy_tables
from .panel.studies.catalogue import load_studies as load_studies

__version__: str
from .loading import load_fit as load_fit
