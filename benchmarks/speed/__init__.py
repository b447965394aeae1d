"""The table of speed and memory: `python -m benchmarks.speed FOLDER`."""
