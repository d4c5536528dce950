"""Replays recorded commands through the library, and reports on them. It never runs one."""
