"""Create a conda-forge environment without a conda: `create_environment.py PREFIX SPECIFICATION...`.

The Makefile runs this with the system's Python, which may be older than the project's.
"""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def create_environment(prefix: str, specifications: list[str]) -> None:
    """Solve the package specifications for this machine, and install the solution under `prefix`."""
    records = await solve(["conda-forge"], specifications, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create_environment(sys.argv[1], sys.argv[2:]))
