"""Rate limits and the daily budget."""
