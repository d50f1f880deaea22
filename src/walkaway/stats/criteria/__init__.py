"""What a simulator must get right: one module a criterion, each listed in `core/settings/bounds.py`."""
