"""Reads the page that regions_page.sh makes."""

import sys

from browser import Browser

ODD = "<img src=x>"
page = Browser(sys.argv[1])
try:
    assert page.texts(".card strong")[0] == "Not written"
    assert page.texts("#regions summary b") == ["ROM", "<i>RAM"]
    assert "4 of 1,024 bytes used (0.39%), 1,020 free" in page.texts("#regions summary")[0]
    assert page.texts("#regions [open] .alarm") == [" · overflows by 980 bytes"]
    cells = page.texts("#regions td")
    assert cells[:4] == ["0xffffffff80000000", "4 B", ".data", "load imagefor 0x00002000"], cells
    assert cells[-2:] == ["2,000 B", f"{ODD} main.o"], cells

    assert page.texts("#trail button") == ["<i>RAM"], page.texts("#trail button")
    assert page.texts(".box span")[:2] == ["<u>bss", "2.0 KiB · 99.8%"]
    page.evaluate("document.querySelector('.box').focus()")
    page.press("Enter", "Enter")
    assert page.texts("#rows td")[:3] == ["2.0 KiB", ODD, "main.o"], page.texts("#rows td")

    page.evaluate("document.getElementById('space').focus()")
    page.press(*"ROM")
    assert page.texts("#trail button") == ["ROM"], page.texts("#trail button")
    assert page.texts(".box span")[1] == "4 B · 100.0%"

    assert page.texts("img, i, u") == []
    assert not [event for event in page.events if event["method"] == "Runtime.exceptionThrown"]
finally:
    page.close()
