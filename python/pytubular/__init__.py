"""Measure the geometry of data, train a diffusion model that fits it, and sample in a few network calls.

The package carries the program `tubular`, which does all the work. A keyword that a function does not
list is the command's flag of that name, with _ for -.
"""

from ._commands import curvature, doctor, import_model, load, models, phase, run, shape, train
from ._errors import TubularError
from ._measuring import Local
from ._model import Model
from ._results import Density, Dimension, Distance, Embedding, Interpolation, Picture, Radius, Result, Tube
from ._server import Server, connect

_local = Local()
radius = _local.radius
dimension = _local.dimension
tube = _local.tube
distance = _local.distance
embed = _local.embed

__all__ = [
    "Density",
    "Dimension",
    "Distance",
    "Embedding",
    "Interpolation",
    "Model",
    "Picture",
    "Radius",
    "Result",
    "Server",
    "Tube",
    "TubularError",
    "connect",
    "curvature",
    "dimension",
    "distance",
    "doctor",
    "embed",
    "import_model",
    "load",
    "models",
    "phase",
    "radius",
    "run",
    "shape",
    "train",
    "tube",
]
