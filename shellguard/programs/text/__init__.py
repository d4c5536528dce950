"""Programs that print, filter and search text."""
