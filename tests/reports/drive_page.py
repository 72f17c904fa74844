"""Uses the page that page.sh makes, as a person at a keyboard would."""

import sys

from browser import Browser

ODD = "</script><img src=x onerror=alert(1)>"
page = Browser(sys.argv[1])
try:
    assert page.texts("h1") == ["<i>prog"]
    assert len(page.texts(".card")) == 4
    assert page.evaluate("document.getElementById('memory').hidden")
    assert "Jobs, lane 1" in page.texts(".lane small")

    page.press("/", *"twice")
    assert page.texts("#rows .name") == ["twice"], page.texts("#rows .name")
    assert page.texts("#rows td")[-1] == "inlinedinto main"

    page.evaluate("document.querySelector('.box').focus()")
    page.press("Enter")
    assert page.texts("#trail button") == ["<i>prog", ".data"], page.texts("#trail button")
    page.press("Escape")
    assert page.texts("#trail button") == ["<i>prog"]
    page.press("ArrowRight")
    assert page.evaluate("document.activeElement == document.querySelectorAll('.box')[1]")

    page.evaluate("document.querySelector('.box').focus()")
    page.press("Enter", "Enter", "Enter")
    assert page.texts("#trail button")[-1] == "<b>odd.o", page.texts("#trail button")
    assert page.texts(".box span")[0] == ODD
    page.press("Enter")
    assert page.texts("#rows td")[1:3] == [ODD, "<b>odd.o"]

    assert page.texts("img, i, h1 *, td b") == []
    assert not [event for event in page.events if event["method"] == "Runtime.exceptionThrown"]
finally:
    page.close()
