"""Telling an agent the rules that it plays under."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any


def with_settings(agent: Callable[..., Any], settings: dict[str, Any]) -> Callable[..., Any]:
    """Give an agent each setting that it has a keyword-only parameter for, such as ``first_click``.

    A value that `functools.partial` has chosen already stands.
    """
    chosen = agent.keywords if isinstance(agent, partial) else {}
    wanted = {
        name: settings[name]
        for name, parameter in inspect.signature(agent).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and name in settings and name not in chosen
    }
    return partial(agent, **wanted) if wanted else agent
