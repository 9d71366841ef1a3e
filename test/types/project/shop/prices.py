def total(prices: list[float]) -> float:
    """Adds the prices up."""
    return sum(prices)
