"""Times mailsift's commands and daemon beside their peers. Run `python -m benchmarks.speed --help`."""
