"""Pictures of laws and results. Each function returns a matplotlib figure, and saves it if given a path."""

__all__: list[str] = []
