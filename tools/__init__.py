"""Programs for working on nvccfix. Run one from the top of the checkout: `python -m tools.demo`."""
