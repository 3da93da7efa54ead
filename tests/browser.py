"""What the tests in Chromium share."""

import drawn

SCROLL = drawn.EXAMPLES / "scroll.jpg"
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}


def see(tab, text):
    tab.get_by_text(text).first.wait_for()


def frame_of(tab, selector, index=0):
    (element := tab.locator(selector).nth(index)).wait_for()
    frame = element.bounding_box()
    return frame["x"], frame["y"], frame["x"] + frame["width"], frame["y"] + frame["height"]


def middle_of(tab, selector, index=0):
    x0, y0, x1, y1 = frame_of(tab, selector, index)
    return (x0 + x1) / 2, (y0 + y1) / 2


def drag(tab, start, end):
    tab.mouse.move(*start)
    tab.mouse.down()
    tab.mouse.move(*end, steps=5)
    tab.mouse.up()


def settle(tab):
    """Until the edits asked for are saved and drawn."""
    tab.wait_for_function("() => document.querySelector('.saving[aria-busy=false]') !== null")


def type_text(tab, *texts):
    """Each with Enter, and without waiting for the server."""
    for text in texts:
        tab.keyboard.insert_text(text)
        tab.keyboard.press("Enter")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        settle(tab)


def open_page(visit, view="page/1", **options):
    frame_of(tab := visit(view, **options), "rect.box")
    return tab


def texts(collection, page=1):
    return "".join(character.text or "_" for character in collection.layout(page).characters)
