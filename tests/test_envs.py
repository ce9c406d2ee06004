import random
from contextlib import closing
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pytest

from mplgames import game2048, minesweeper
from mplgames.core import agents
from mplgames.toolkit import Rules, move

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402

import mplgames.envs  # noqa: E402
from mplgames.envs import BoardEnv  # noqa: E402

MINESWEEPER, GAME_2048 = NAMES = "mplgames/Minesweeper-v0", "mplgames/2048-v0"
LAST_MOVE = [[0, 8, 16, 32], [16, 32, 64, 128], [8, 16, 32, 64], [16, 32, 64, 128]]  # left loses
LEFT = 3

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (MINESWEEPER, {}),
        (MINESWEEPER, {"rows": 6, "cols": 9, "mines": 8, "head_start": 3}),
        (GAME_2048, {}),
        (GAME_2048, {"size": (9, 16)}),
    ],
)
def test_check_env(name, settings):
    env = gymnasium.make(name, **settings).unwrapped
    check_env(env, skip_render_check=bool(settings))


def test_2048_is_the_board_of_that_seed_with_a_mask_after_the_spawn():
    env, board = gymnasium.make(GAME_2048), game2048.Board(seed=5)
    tiles, info = env.reset(seed=5)
    env.action_space.seed(0)
    total, over = 0, False
    while not over:
        action = env.action_space.sample()  # illegal ones too
        board.move(game2048.DIRECTIONS[action])
        tiles, reward, over, truncated, info = env.step(action)
        total += reward
        assert np.array_equal(tiles, board.tiles)
        assert (total, info["score"], over, truncated) == (board.score, total, board.over, False)
        changes = [(game2048.slide(tiles, way)[0] != tiles).any() for way in game2048.DIRECTIONS]
        assert info["action_mask"].dtype == np.int8
        assert info["action_mask"].tolist() == changes


@pytest.mark.parametrize("head_start", [0, 5])
def test_a_minesweeper_win_adds_up_to_one(head_start):
    env = gymnasium.make(MINESWEEPER, rows=7, cols=11, mines=12, head_start=head_start)
    numbers, info = env.reset(seed=3)
    board, total, over = env.unwrapped.board, 0, False
    while not over:
        assert np.array_equal(info["action_mask"], numbers.ravel() == -1)
        action = np.flatnonzero(info["action_mask"] & ~board.mines.ravel())[-1]
        numbers, reward, over, _, info = env.step(action)
        assert numbers.flat[action] >= 0
        assert env.step(action)[1] == 0
        total += reward
    assert total == pytest.approx(1)
    assert info["is_success"]
    assert not info["action_mask"].any()


def test_a_mine_costs_one_and_the_observation_hides_the_rest():
    env, board = gymnasium.make(MINESWEEPER, level="expert"), minesweeper.Board("expert", seed=2)
    env.reset(seed=2)
    env.step(31)
    board.reveal(1, 1)
    numbers, reward, over, _, info = env.step(np.flatnonzero(board.mines)[0])
    assert (reward, over, info["is_success"]) == (-1, True, False)
    assert np.array_equal(numbers, board.position.numbers)


@pytest.mark.parametrize("name", NAMES)
def test_games_after_a_seed_differ_but_repeat(name):
    def seeds():
        env = gymnasium.make(name)
        return [env.reset(seed=seed) and env.unwrapped.board.seed for seed in (7, None, None)]

    assert seeds() == seeds()
    assert len(set(seeds())) == 3


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("action", [-1, 64, 1.5, "left", None, True, [0, 1]])
def test_bad_actions_are_refused(name, action):
    env = gymnasium.make(name).unwrapped
    env.reset(seed=1)
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert env.board.turn == 0


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="reset"):
        gymnasium.make(GAME_2048, seed=1)
    with pytest.raises(ValueError, match="render_mode"):
        mplgames.envs.game2048_env(render_mode="film")
    with pytest.raises(ValueError, match="sync"):
        gymnasium.make_vec(GAME_2048, 2, size=5)


@pytest.mark.parametrize("name", NAMES)
def test_ansi_is_the_board_as_text(name):
    env = gymnasium.make(name, render_mode="ansi")
    env.reset(seed=1)
    env.step(1)
    assert env.render() == str(env.unwrapped.board)


@pytest.mark.parametrize("name", NAMES)
def test_frames_follow_moves_and_resets_without_pyplot_figures(name):
    figures = plt.get_fignums()
    with gymnasium.make(name, render_mode="rgb_array") as env:
        _, info = env.reset(seed=1)
        first = env.render()
        env.step(info["action_mask"].argmax())
        second = env.render()
        env.reset(seed=1)
        assert (first.shape, first.dtype) == ((480, 640, 3), np.uint8)
        assert not np.array_equal(first, second)
        # The middle of the frame is all board. The status bar remembers earlier games.
        assert np.array_equal(first[150:330], env.render()[150:330])
        assert plt.get_fignums() == figures


@pytest.mark.parametrize("name", NAMES)
def test_human_mode_keeps_one_figure_until_closed(name):
    figures = plt.get_fignums()
    with gymnasium.make(name, render_mode="human") as env:
        for seed in (1, 2):
            env.reset(seed=seed)
            env.step(1)
        assert len(plt.get_fignums()) == len(figures) + 1
    assert plt.get_fignums() == figures


def test_the_vector_environment_works_under_gymnasium_wrappers():
    envs = gymnasium.make_vec(GAME_2048, 32)
    assert isinstance(envs.unwrapped.batch, game2048.Batch)
    assert envs.single_observation_space == gymnasium.make(GAME_2048).observation_space
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    tiles, info = envs.reset(seed=1)
    assert np.array_equal(tiles, game2048.Batch(32, seed=1).tiles)
    envs.action_space.seed(1)
    episodes = 0
    for _ in range(300):
        actions = envs.action_space.sample(tuple(info["action_mask"]))
        tiles, _, terminated, truncated, info = envs.step(actions)
        assert tiles in envs.observation_space
        assert np.array_equal(terminated, ~info["action_mask"].any(axis=1))
        assert not truncated.any()
        if terminated.any():
            episodes += terminated.sum()
            assert np.array_equal(info["episode"]["r"][terminated], info["score"][terminated])
    assert episodes > 32


def test_a_vector_game_shows_its_last_board_and_restarts_on_the_next_step():
    envs = gymnasium.make_vec(GAME_2048, 2)
    envs.reset(seed=1)
    envs.batch = game2048.Batch.from_tiles([LAST_MOVE, [[16384] * 4] + [[0] * 4] * 3], seed=1)
    tiles, _, terminated, truncated, _ = envs.step([LEFT, LEFT])
    assert (terminated.tolist(), truncated.tolist()) == ([True, False], [False, True])
    assert tiles.max(axis=(1, 2)).tolist() == [128, 32768]
    tiles, rewards, terminated, truncated, info = envs.step([LEFT, LEFT])
    assert np.count_nonzero(tiles, axis=(1, 2)).tolist() == [2, 2]
    assert not np.any([rewards, terminated, truncated, info["score"]])


class Race(Rules):
    """Two players add 1 or 2 to a total. Whoever makes it 5 wins."""

    shape = (1, 1)
    actions = (("add", 1), ("add", 2))

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.total, self.to_move = 0, 0

    @property
    def status(self):
        return "playing" if self.total < 5 else ("lost", "won")[self.to_move]

    @move
    def add(self, amount):
        if self.total + amount > 5:
            raise ValueError("too many")
        self.total, self.to_move = self.total + amount, 1 - self.to_move


def total_of(board):
    return [board.total]


def adds_one(board):
    return 0


@pytest.mark.parametrize(
    ("options", "actions", "totals", "rewards"),
    [
        ({"opponent": adds_one}, [0, 1, 1], [2, 5, 5], [0, -1, 0]),
        ({"opponent": adds_one}, [0, 0, 1, 0], [2, 4, 4, 5], [0, 0, 0, 1]),
        ({"opponent": adds_one, "player": 1}, [1, 0], [4, 5], [0, 1]),
        ({"opponent": adds_one, "player": 1}, [0, 0], [3, 5], [0, -1]),
        ({}, [1, 0, 0, 0], [2, 3, 4, 5], [0, 0, 0, 1]),
    ],
)
def test_a_game_for_two_rewards_the_side_that_learns(options, actions, totals, rewards):
    env = BoardEnv(Race(), total_of, **options)
    env.reset(seed=1)
    steps = [env.step(action) for action in actions]
    assert [(step[0][0], step[1], step[2]) for step in steps] == [
        (total, reward, total == 5) for total, reward in zip(totals, rewards, strict=True)
    ]
    for total, *_, info in steps:
        assert info["action_mask"].tolist() == [total[0] < 5, total[0] < 4]


@pytest.mark.parametrize(
    "observe", [total_of, lambda b: b.total, lambda b: [b.total / 5], lambda b: [b.total > 2]]
)
def test_any_kind_of_numbers_passes_gymnasiums_check(observe):
    env = BoardEnv(Race(), observe, agents.random)
    check_env(env, skip_render_check=True)
    assert np.asarray(env.observation_space.sample()) in env.observation_space


def test_no_fraction_is_dropped_from_an_observation():
    env = BoardEnv(Race(), lambda board: [board.total and board.total / 2])
    env.reset()
    with pytest.raises(ValueError, match="dtype=float"):
        env.step(0)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: BoardEnv(Race), "needs a board"),
        (lambda: BoardEnv(Rules()), "`actions`"),
        (lambda: BoardEnv(Race()), "`observe`"),
        (lambda: BoardEnv(game2048.Board(), opponent=agents.random), "game for one"),
    ],
)
def test_what_an_environment_lacks_is_named(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


@pytest.mark.parametrize(
    ("name", "rules"), [(MINESWEEPER, minesweeper.Board), (GAME_2048, game2048.Board)]
)
def test_a_subclass_plays_as_the_registered_environment_does(name, rules):
    envs = gymnasium.make(name), BoardEnv(type("Same", (rules,), {})())
    for seed in range(3):
        np.testing.assert_equal(*(env.reset(seed=seed) for env in envs))
        for action in np.random.default_rng(seed).integers(envs[0].action_space.n, size=40):
            np.testing.assert_equal(*(env.step(action) for env in envs))


def test_a_given_board_starts_every_episode_with_other_luck():
    env = BoardEnv(game2048.Board.from_tiles([[2**30, 0, 0, 0]] + [[0] * 4] * 3))
    futures = set()
    for seed in range(9):
        assert env.reset(seed=seed)[0].sum() == 2**30
        tiles = env.step(1)[0]
        assert tiles in env.observation_space
        futures.add(tiles.tobytes())
    assert len(futures) > 3


@pytest.mark.parametrize("name", NAMES)
def test_an_agent_that_ignores_the_mask_is_cut_short(name):
    env = gymnasium.make(name)
    for _ in range(2):
        env.reset(seed=1)
        ends = [env.step(0)[2:4] for _ in range(150)]
        assert ends.index((False, True)) == env.unwrapped.board.turn + 99


def test_a_vector_game_that_stalls_is_cut_short_and_restarts():
    envs = gymnasium.make_vec(GAME_2048, 4)
    envs.reset(seed=1)
    truncated = np.array([envs.step(np.zeros(4, int))[3] for _ in range(290)])
    assert truncated.sum(axis=0).tolist() == [2] * 4


@pytest.mark.slow
def test_environments_work_in_processes_that_have_imported_nothing():
    envs = gymnasium.vector.AsyncVectorEnv(
        [partial(gymnasium.make, f"mplgames.envs:{GAME_2048}")], context="spawn"
    )
    with closing(envs):
        tiles, info = envs.reset(seed=1)
        assert np.array_equal(tiles[0], game2048.Board(seed=1).tiles)
        assert np.array_equal(envs.call("action_masks"), info["action_mask"])


def test_a_seed_decides_rules_that_use_the_global_generators_and_leaves_those_alone():
    class Wander(Rules):
        actions, place = (("step",),), 0.0

        @move
        def step(self):
            self.place = self.chance(random.random) + self.chance(np.random.rand)

    def walk(seed):
        env.reset(seed=seed)
        return [float(env.step(0)[0]) for _ in range(3)]

    env = BoardEnv(Wander(), lambda board: board.place)
    before = random.getstate(), np.random.get_bit_generator().state
    assert walk(1) == walk(1)
    assert len({*walk(1), *walk(2)}) == 6
    np.testing.assert_equal((random.getstate(), np.random.get_bit_generator().state), before)


@pytest.mark.parametrize("name", ["mplgames/Minesweeper-v0", "mplgames/2048-v0"])
def test_a_list_of_frames_has_the_start_and_each_step(name):
    with gymnasium.make(name, render_mode="rgb_array_list") as env:
        _, info = env.reset(seed=1)
        env.step(np.flatnonzero(info["action_mask"])[0])
        start, after = env.render()
    assert start.shape == after.shape == (480, 640, 3)
    assert not np.array_equal(start, after)
