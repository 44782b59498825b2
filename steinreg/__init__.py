"""How far apart are two probability distributions? The true distance, beside bounds from Stein's method."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported at its first use, so plugins start without NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
