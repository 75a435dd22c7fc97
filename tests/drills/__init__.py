"""Long runs against real processes. Each module is a command; docs/operating.md lists them."""
