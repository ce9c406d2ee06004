"""Playing agents through many games. Begin with `game_runner`, which plays one game.

`evaluate` has the agent and the board in one process, or in each of joblib's workers.
`grade` and `tournament` keep them apart, so that a crash or an endless loop costs only its own
game:

- the caller starts a `referee` for each core, which holds the boards and runs the games;
- the referee's `supervisor` has never seen a board. It starts a host, and enforces its limits;
- a `host` loads one agent, and answers the referee's questions.

`loading` imports a student's script, or has `shell` run their notebook in IPython.
"""
