"""The former home of this function, until ``mplgames.__main__`` imports it from `seeding`."""

from .seeding import replace_system_randomness

seed_the_system_too = replace_system_randomness
