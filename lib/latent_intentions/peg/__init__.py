"""Peg solitaire: the game, agents that learn it, and people's ability estimated from their moves.

`__init__.pyi` lists the public names. Each loads its module on first use, so torch is loaded only
by what needs it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
