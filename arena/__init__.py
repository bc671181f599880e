"""The arena: the rules of a battle, its storage, its pages and the `arena` command."""

__all__: list[str] = []
