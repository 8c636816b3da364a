"""Reading intentions from behaviour.

`__init__.pyi` lists the public names, for editors and type checkers too. Each loads its module on
first use, so importing the package costs almost nothing.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
