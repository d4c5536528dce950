"""Finds hooks of any kind that fail open: from their settings, and by running them."""
