from playing import Player

from mplgames.toolkit import Game, Look, Rules, move


class OnePress(Rules):
    shape = (1, 1)

    @property
    def status(self):
        return "won" if self.turn else "ready"

    @move
    def press(self):
        pass


class Practice(Game):
    rules = OnePress
    keeps_records = False

    def codes(self, board, view):
        return [[0]]

    def look(self, code):
        return Look("white")

    def click(self, row, col, button):
        self.play("press")

    def menu(self, usual):
        return tuple(row for row in usual if row.action != "retry")


def test_a_game_may_keep_no_records(home):
    player = Player(Practice())
    player.click((0, 0))
    assert player.words == "You won in 0.00 s."
    player.game.close()
    assert not home.exists()


def test_a_game_may_leave_rows_out_of_the_menu():
    player = Player(Practice())
    player.keys("m")
    labels = {button.label for button, _ in player.panel.menu}
    assert "New game" in labels
    assert not labels & {"Retry this board", "Records"}
