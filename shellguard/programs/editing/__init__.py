"""Programs that rewrite a file by a script or a patch."""
