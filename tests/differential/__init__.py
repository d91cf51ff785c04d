"""Looks for false proofs: edits random queries, and checks each claim on a real database.

Run `python -m differential --help` from tests/ for the long mode.
"""
