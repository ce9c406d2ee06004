"""Agents in processes of their own, where a crash or an endless loop harms nothing else.

There are three kinds of process:

- The parent holds the boards and the seed. To it, an agent is a `remote.RemoteAgent`.
- A `supervisor` knows no game. It starts a host, watches its memory and output, and clears up.
- A `host` imports one agent, and answers the parent's questions.

Messages to the parent are JSON, because reading a pickle would run a student's code there.
"""
