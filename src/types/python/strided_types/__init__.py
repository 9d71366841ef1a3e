"""Turns the types that mypy finds in Python modules into TypeScript's declarations."""
