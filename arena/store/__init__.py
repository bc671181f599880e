"""The database: its migrations and every query."""

from arena.store.connection import ConflictError, StoreError
from arena.store.store import Store

__all__ = ["ConflictError", "Store", "StoreError"]
