"""A browser that is too old gets a sentence. Chromium with a feature taken away stands in."""

from browser import CANVAS

REMOVE_FEATURE = "delete window.DecompressionStream"


def test_a_page_says_so(page):
    tab = page("-m", "mplgames.game2048")
    assert tab.page.get_by_role("alert").count() == 0
    tab.context.add_init_script(REMOVE_FEATURE)
    tab.page.reload()
    tab.page.get_by_role("alert").get_by_text("Safari 16.4").wait_for()

    def spoil(route):  # as for a browser that cannot parse the script
        response = route.fetch()
        route.fulfill(response=response, body=response.text().replace("class View", "class @"))

    tab.page.route(tab.address, spoil)
    tab.page.reload()
    tab.page.get_by_role("alert").get_by_text("too old for a live figure, or").wait_for()


def test_a_notebook_says_so_under_the_picture(notebook):
    book = notebook("from mplgames import Game2048", "Game2048()")
    book.page.evaluate(REMOVE_FEATURE)
    book.run(1)
    book.area(1).get_by_text("Safari 16.4").wait_for()
    assert (book.area(1).locator("img").is_visible(), book.page.locator(CANVAS).count()) == (1, 0)
