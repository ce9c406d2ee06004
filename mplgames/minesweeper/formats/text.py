"""The names of `parsing` that are still imported from here."""

from .parsing import MAX_MEGABYTES as MAX_MEGABYTES
from .parsing import unindented as unindented
