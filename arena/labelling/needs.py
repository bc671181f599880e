"""What labelling by meaning needs beyond a plain installation."""

from importlib.util import find_spec

from arena.errors import SetupError

_PACKAGES = ("regex", "torch", "transformers")


def check_can_label() -> None:
    """It imports none of them, so it costs a serving process nothing."""
    if not all(map(find_spec, _PACKAGES)):
        raise SetupError('Labelling by meaning needs PyTorch and transformers: pip install "pairwise-arena[local]"')
