"""What a Python needs as it starts. `python -m mopa` puts this folder on PYTHONPATH."""
