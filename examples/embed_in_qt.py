"""2048 inside a Qt application, with no pyplot. It needs PySide6 or PyQt."""

import signal

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.backends.qt_compat import QtCore, QtWidgets
from matplotlib.figure import Figure

from mplgames import Game2048

app = QtWidgets.QApplication([])
window = QtWidgets.QMainWindow()
canvas = FigureCanvasQTAgg(Figure(figsize=(4.6, 6)))
canvas.setFocusPolicy(QtCore.Qt.FocusPolicy.StrongFocus)  # or the canvas would get no key presses
game = Game2048(ax=canvas.figure.add_axes((0, 0, 1, 1)))

game.on("change", lambda game: window.statusBar().showMessage(f"{game.board.score} points"))
window.menuBar().addMenu("Game").addAction("New", game.new_game)
window.setCentralWidget(canvas)
window.statusBar().showMessage("0 points")
window.show()
signal.signal(signal.SIGINT, signal.SIG_DFL)  # let Ctrl+C quit, even inside Qt's event loop
app.exec()
