"""The progress bar of every long job."""

from typing import Any


def progress_bar(total: int, *, show: bool = True, **options: Any) -> Any:
    """Return a tqdm bar, to use as a context. `options` are tqdm's."""
    from tqdm.auto import tqdm

    return tqdm(total=total, disable=not show, **options)
