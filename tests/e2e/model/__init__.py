"""Plays random histories through the real programs and holds them to the gate's promises: see docs/development.md."""
