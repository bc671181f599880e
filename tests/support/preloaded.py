"""What the parent of every forked command loads, once. It is a module because a fork server can only import."""

import gc
from importlib import import_module

from arena.labels.examples import Examples
from arena.labels.light import light_labeller

gc.disable()  # none of this is garbage
import_module("arena.cli")
import_module("arena.web.app")
light_labeller(Examples.of({})).label("The first call loads the labellers.")
gc.freeze()
gc.enable()
