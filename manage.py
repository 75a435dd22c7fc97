#!/usr/bin/env python
from tagsite.cli import main

if __name__ == "__main__":
    main()
