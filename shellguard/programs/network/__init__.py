"""Programs that move files to and from another machine."""
