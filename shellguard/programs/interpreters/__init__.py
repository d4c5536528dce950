"""The command lines of programs that run code. The code itself goes to the context."""
