"""Model servers: a streaming client, a pool of replicas, and a launcher for local engines."""

__all__: list[str] = []
