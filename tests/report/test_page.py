"""The HTML report, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.report.hostile import AS_SHOWN, HOSTILE_ID
from tests.report.programs import page_of


@pytest.fixture(scope="module")
def url(lab, tmp_path_factory):
    return page_of(lab, tmp_path_factory.mktemp("page") / "report.html")


@pytest.fixture
def page(visit, url):
    return visit(url)


def listed(page):
    return page.locator(".claim:not([hidden]) .what b").all_text_contents()


def test_search_and_filters(page):
    page.keyboard.press("/")
    page.keyboard.type("LARGER warm")
    assert listed(page) == ["GOOD"]
    expect(page.get_by_role("status")).to_have_text("1 of 5")
    page.fill("#search", "镜像")
    assert listed(page) == ["PLAN"]
    page.click("button[data-status=pilot_pass]")
    expect(page.get_by_text("No claim matches")).to_be_visible()
    page.fill("#search", "")
    assert listed(page) == ["ABOVE", "GOOD"]
    page.click("button[data-flag=undermined]")
    assert listed(page) == ["ABOVE"]
    page.keyboard.press("Escape")
    assert len(listed(page)) == 5
    page.select_option("#tag", "paper one")
    assert listed(page) == ["ABOVE", "GOOD"]


def test_every_link_opens_its_claim_even_when_filtered_out(page):
    assert page.locator("#graph .edge").count() == 3 and page.locator("#graph .undermines").count() == 1
    expect(page.locator("#graph a", has_text="ABOVE")).to_contain_text("pilot_pass, undermined")
    for name in ("ABOVE", "BAD", "GOOD", HOSTILE_ID):
        page.fill("#search", "nothing has this")
        page.locator("#graph a", has_text=name).click()
        expect(page.locator("summary:focus .what b")).to_have_text(name)
        expect(page.locator(".claim:has(summary:focus) .body")).to_be_visible()
    page.reload()
    assert page.locator(".claim[open] .what b").all_text_contents() == [HOSTILE_ID]
    page.locator(".claim[open]").get_by_role("link", name="GOOD").click()
    expect(page.locator("#claim-GOOD .checks")).to_be_in_viewport()


def test_a_claim_in_full_by_keyboard(page):
    page.focus("#expand")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    body = page.locator("#claim-GOOD .body")
    for words in (
        "larger models",
        "Provenance",
        "{python} probe.py",
        "History",
        "2 of 2 seeds passed",
        "2 values not finite",
    ):
        expect(body.get_by_text(words).first).to_be_visible()
    assert [strip.locator("circle").count() for strip in body.locator(".strip").all()] == [2] * 5
    assert body.locator(".interval").count() == 1


def test_plots_put_things_in_their_true_order(page):
    page.click("#expand")

    def places(claim, selector):
        boxes = [
            each.bounding_box()
            for each in page.locator(f"#claim-{claim} .strip").first.locator(selector).all()
        ]
        return [box["x"] + box["width"] / 2 for box in boxes]

    good = places("GOOD", ".bound") + places("GOOD", ".published") + places("GOOD", "circle")
    bad = places("BAD", ".miss") + places("BAD", ".bound")
    assert len(good) == 4 and good == sorted(set(good))
    assert len(bad) == 3 and bad == sorted(set(bad))
    curves = page.locator("#claim-GOOD polyline")
    assert curves.count() == 2 and len(curves.first.get_attribute("points").split()) < 300
    expect(page.locator("#claim-GOOD .up span").first).to_have_text("50")  # the spike survives thinning


def test_hostile_text_stays_text(page):
    page.click("#expand")
    claim = page.locator(".claim").last
    expect(claim.locator(".what span")).to_have_text(AS_SHOWN)
    assert page.evaluate("[window.hit, document.scripts.length, document.images.length]") == [None, 1, 0]
    page.select_option("#tag", index=1)
    assert listed(page) == [HOSTILE_ID]
    assert page.get_attribute("meta[http-equiv]", "content").startswith("default-src 'none';")


def test_dark_phone_and_print(page):
    def brightness():
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    assert brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    page.click("#theme")
    assert brightness() > 200
    page.evaluate(
        "addEventListener('beforeprint', () => window.n = document.querySelectorAll('[open]').length)"
    )
    assert page.pdf().startswith(b"%PDF") and page.evaluate("window.n") == 5
    expect(page.locator("[open]")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 740})
    page.click("#expand")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_can_be_read_without_javascript(browser, url):
    page = browser.new_page(java_script_enabled=False)
    page.goto(url)
    page.click("#claim-BAD summary")
    expect(page.locator("#claim-BAD .strip")).to_be_visible()
