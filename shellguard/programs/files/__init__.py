"""Programs that copy, remove, rename, name and list files."""
