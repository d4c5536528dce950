"""What a library's entry can do: `does = "files.copy"` names a function here.

Each takes a `Call` and gives its result. None of them knows which language called it.
"""
