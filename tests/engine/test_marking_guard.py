"""Who gets into the marking page, and what a link allows."""

import pytest

from tests.engine.markers import ADDRESS, TOKEN, WHY, Marker, hand_in, serve, write_rubric


@pytest.fixture
def boss(quick):
    write_rubric(quick)
    hand_in(quick, ada="A secret answer.")
    return Marker(serve())


def test_every_page_needs_a_link(boss):
    stranger, names = boss.app.test_client(), {"assignment": "one", "notebook": "one"}
    names |= {"cell": "why", "submission": "x", "key": "x", "student": "ada"}
    rules = [r for r in boss.app.url_map.iter_rules() if r.endpoint not in ("enter", "static")]
    assert len(rules) > 5
    for rule in rules:
        for method in rule.methods:
            response = stranger.open(
                rule.build(names, False)[1], method=method, headers={"Origin": ADDRESS}
            )
            assert response.status_code == 403 and "secret" not in response.text
    for token in "", "wrong", "é":
        boss.post("/enter", 403, token=token)


def test_a_link_allows_marking_and_nothing_else_until_it_is_revoked(quick, boss):
    tam = boss.invite("Tam")
    (token,) = boss.find("#([^<]*)</code>")
    assert token.encode() not in (quick.root / "gradebook.db").read_bytes()
    assert token not in boss.open("/team").page
    for address in "/team", "/held/one", "/students/one/ada":
        tam.open(address, 403).post(address, 403, name="Eve")
    tam.open("/students/one", 403)
    for address in (
        "/static/../guard.py",
        "/static/%2e%2e/guard.py",
        "/mark/..",
        "/notebook/one/ada",
    ):
        tam.open(address, 404)
    for name in "tam", "The Instructor", " ", "x" * 61:
        boss.post("/team", 409, name=name)
    tam = Marker(serve(), token).open(WHY)  # it outlasts the server
    boss.post("/team", revoke="Tam")
    tam.save(1, status=403)
    assert quick.grades() == {"ada": "awaiting marking"}


def test_other_sites_and_other_names_for_this_machine_are_refused(quick, boss):
    client = boss.client
    for origin in {}, {"Origin": "null"}, {"Origin": "http://localhost:9"}:
        assert client.post("/team", data={"name": "Eve"}, headers=origin).status_code == 403
    for site in "cross-site", "same-site":
        assert client.get(WHY, headers={"Sec-Fetch-Site": site}).status_code == 403
    for host in "rebound.example", "localhost.rebound.example:80":
        assert client.get("/enter", headers={"Host": host}).status_code == 400
    assert "Eve" not in boss.open("/team").text
    boss.open(WHY).save(1, comment="x" * 300_000, status=413)

    proxied = serve("https://marking.example").test_client()
    for host in "marking.example", "marking.example:443":
        headers = {"Host": host, "Origin": "https://marking.example"}
        entered = proxied.post("/enter", data={"token": TOKEN}, headers=headers)
        cookie = entered.headers["Set-Cookie"]
        assert {"Secure", "HttpOnly", "SameSite=Strict"} <= set(cookie.split("; "))
    assert proxied.get("/enter", headers={"Host": "marking.example:444"}).status_code == 400


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--host", "192.0.2.1"], "unencrypted"),
        (["--url", "http://marking.example"], "must be like https"),
        (["--url", "https://example.edu/marking"], "no path"),
        (["--ip=127.0.0.1"], "mark --formgrader"),
        ([], "nothing to mark"),
    ],
)
def test_mark_says_why_it_will_not_start(quick, options, words):
    assert words in quick.run("mark", *options, fails=True)
