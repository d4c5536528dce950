"""Programs that pack, unpack and compress files."""
