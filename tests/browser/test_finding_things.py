"""The search, the filters, the order, and the address that holds them."""

import pytest

from tests.browser.sample import write_page
from tests.support import fleet
from tests.support.modules import audit

CAUSES = ".cause > summary .rule"
VIEW = (
    *("#matches", "#statuses [aria-pressed=true]", ".host[open] > summary b"),
    *(f".cause[open] {part}" for part in ("> summary .rule", "[aria-pressed=true]", ".command pre")),
)


def view_of(page):
    return [*map(page.texts, VIEW), page.evaluate("[search.value, kind.value, window.order?.value]")]


def test_search_and_filters_combine(page, large):
    page.open(large)
    page.type_into("#search", "KUBEADM-flags.env:1 mismatch")
    assert page.texts("#matches") == ["370 of 5,000 hosts"]
    page.evaluate("kind.value = 'debian 12, containerd 1.7, kubelet 1.31', kind.dispatchEvent(new Event('change'))")
    assert page.texts("#matches") == ["90 of 5,000 hosts"]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("Worker-1", 1),
        ("worker-1 1.29", 1),
        ("debian 12, containerd 1.7, kubelet 1.31", 90),
        ("/var/lib/kubelet/kubeadm-flags.env:1", 370),
        ("1.31", 90),
        ("1.3", 0),
        ("(", None),
    ],
)
def test_a_search_finds_what_the_page_prints(page, large, query, count):
    page.open(large)
    page.type_into("#search", query)
    assert page.texts("#matches")[0].startswith("" if count is None else f"{count} of 5,000")


def test_a_file_and_line_find_that_cause_alone(page, tmp_path):
    result = audit(fleet.many_faults(tmp_path / "node"))
    page.open(write_page({"a": result, "b": result}, tmp_path))
    page.type_into("#search", "/etc/fstab:2")
    assert page.texts(CAUSES) == ["host.swap_at_boot"]


def test_a_version_that_one_message_names_hides_no_other_cause_of_those_hosts(page, results, tmp_path):
    faults = audit(fleet.many_faults(tmp_path / "node"))
    assert sum("1.29" in each["message"] for each in faults["findings"]) in range(1, len(faults["findings"]))
    page.open(write_page({"a": faults, "b": results["batch-1"], "c": results["batch-1"]}, tmp_path))
    every = page.texts(CAUSES)
    page.type_into("#search", "1.29")
    assert page.texts(CAUSES) == every


def test_a_host_that_a_filter_hides_can_be_brought_back(page, large):
    page.open(large)
    page.click("#statuses .healthy")
    page.type_into("#search", "batch-7")
    assert page.texts(".empty h2") == ["The search finds 1 host, but the other filters hide it."]
    page.follow(".empty a")
    assert page.texts(".host[open] > summary b") == ["batch-7"]
    page.follow("#clear a")
    assert page.texts("#matches") == [""] and page.evaluate("search.value") == ""


def test_a_status_finds_the_unreachable_and_a_name_opens_one_host(page, large):
    page.open(large)
    page.click("#statuses .unreachable")
    assert page.texts(".gap .count") == ["30 hosts"] and not page.texts(".cause")
    page.click("#statuses .unreachable")
    page.follow("#outliers .name")
    assert page.texts(".host[open] > summary b") == ["patched-1"]
    assert page.texts(".host > summary .badge") == ["healthy", "differs from its peers"]


def test_the_order_is_stated_and_can_be_changed(page, large):
    page.open(large)
    assert page.texts("#order :checked") == ["Most serious first, then most hosts"]
    assert page.texts(".cause .count b") == ["370", "60", "40", "170", "110"]
    page.choose("#order", 1)
    assert page.texts(".cause .count b") == ["370", "170", "110", "60", "40"]


def test_every_view_survives_a_reload_a_shared_link_and_back(page, large):
    def toggle(selector):
        before = page.evaluate("location.hash")
        page.click(selector)
        page.wait_for(f"location.hash !== {before!r}")

    page.open(large)
    steps = [
        lambda: toggle(".kinds button:nth-child(2)"),
        lambda: page.click("#statuses .error"),
        lambda: page.choose("#order", 1),
        lambda: [page.type_into("#search", text) for text in ("d", "de", "debian")],
        lambda: toggle(".cause:nth-child(2) > summary"),
        lambda: toggle(".cause:nth-child(1) > summary"),
        lambda: (page.click("#hosts .more"), toggle(".host:nth-child(70) > summary")),
        lambda: page.follow(".cause[open] .name"),
    ]
    views = [(page.evaluate("location.hash"), view_of(page))]
    for step in steps:
        step()
        views.append((page.evaluate("location.hash"), view_of(page)))
        assert views[-1][1] != views[-2][1]
        page.reload()
        assert view_of(page) == views[-1][1]
    for _, view in reversed(views[:-1]):
        page.back()
        assert view_of(page) == view
    for address, view in views:
        page.open(large, address)
        assert view_of(page) == view


def test_an_address_from_another_report_does_no_harm(page, large):
    page.open(large, "#host=gone&status=odd&link=%E0&cause=x&order=y&kind=z")
    assert page.texts(".empty h2") == ["No host matches."]
    page.follow(".empty a")
    assert len(page.texts(".cause")) == 5
