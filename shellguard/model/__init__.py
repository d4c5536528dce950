"""The words that every layer shares: values, paths, effects, findings and the context."""
