"""Where other people's sample files are. The project may not hold them, so they can be absent.

Mark a test that reads them with ``@pytest.mark.outside_samples("folder")``.
"""

from pathlib import Path

SHARED = Path(__file__).parents[3] / "shared"
