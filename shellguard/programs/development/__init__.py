"""Build tools, package managers, formatters and task runners."""
