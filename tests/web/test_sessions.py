"""Who gets in, and what each of them may do."""

import stat
from urllib.parse import parse_qs, urlsplit

import pytest

from pscls_server.app import served_app
from pscls_server.operations import access

PUBLIC = {"pages.static", "pages.door.form", "pages.door.sign_in", "pages.door.sign_out"}
# Any member may start work on the lab's data. Every other change is its owner's or an admin's.
FOR_ANY_MEMBER = {
    "pages.annotate.submit",
    "pages.annotate.put_piece",
    *(f"pages.datasets.{name}" for name in ("submit", "fetch", "train", "benchmark", "embed")),
}


@pytest.fixture
def routes(site):
    """Every route outside the API, with an address of something that is Ada's."""
    adapter, found = site.app.url_map.bind("localhost"), []
    for rule in site.app.url_map.iter_rules():
        if rule.rule.startswith("/api/v1") or rule.endpoint in PUBLIC:
            continue
        values = {"job_id": site.job["id"], "position": 0, "upload": "u", "result": "1"}
        values |= {"dataset": "set", "name": "mine" if "models" in rule.endpoint else "set"}
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            given = {name: values[name] for name in rule.arguments}
            found.append((rule, method, adapter.build(rule.endpoint, given, method)))
    assert len(found) > 25
    return found


@pytest.mark.parametrize("who", ["nobody", "revoked", "bearer"])
def test_every_route_needs_a_session(site, visitor, routes, who):
    client = visitor("gone" if who == "revoked" else None)
    if who == "revoked":
        assert client.get("/").status_code == 200
        access.revoke_tokens(site.lab, "gone")
    if who == "bearer":
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {visitor('ada').token}"
    for _, method, address in routes:
        response = client.open(address, method=method)
        if method == "GET":
            target = urlsplit(response.location)
            assert (target.path, parse_qs(target.query)) == ("/sign-in", {"next": [address]})
        else:
            assert response.status_code == 401, address


def test_a_reader_changes_nothing(visitor, routes):
    reader = visitor("ada", "reader")
    for _, method, address in routes:
        status = reader.open(address, method=method).status_code
        assert status == (200 if method == "GET" else 403), address
    assert "Your role is reader" in reader.get("/").text


def test_another_member_sees_no_job_and_changes_nothing_of_adas(visitor, routes):
    bob = visitor("bob")
    for rule, method, address in routes:
        if rule.endpoint not in FOR_ANY_MEMBER:
            expected = 404 if "job_id" in rule.arguments else 200 if method == "GET" else 403
            assert bob.open(address, method=method).status_code == expected, address
    assert "No jobs here yet" in bob.get("/jobs").text


def test_every_change_needs_the_sessions_own_csrf_token(visitor, routes):
    admin = visitor("root", "admin")
    changes = [(method, address) for _, method, address in routes if method != "GET"]
    for token in ("", visitor().environ_base["HTTP_X_CSRFTOKEN"]):
        admin.environ_base["HTTP_X_CSRFTOKEN"] = token
        for method, address in [*changes, ("POST", "/sign-in"), ("POST", "/sign-out")]:
            assert admin.open(address, method=method).status_code == 400, address


def test_the_api_takes_no_cookie_and_keeps_its_json_errors(visitor):
    response = visitor("ada").get("/api/v1/jobs")
    assert response.json["error"]["status"] == 401


def test_a_wrong_token_is_refused_and_not_shown_again(visitor):
    response = visitor().post("/sign-in", data={"token": "pscls_wrong"})
    assert response.status_code == 401
    assert "unknown or revoked" in response.text
    assert "pscls_wrong" not in response.text


def test_signing_out_ends_the_session(visitor):
    ada = visitor("ada")
    ada.post("/sign-out")
    assert ada.get("/jobs").status_code == 303


@pytest.mark.parametrize(
    "wanted",
    ["//example.invalid", "/\\example.invalid", "/\t/example.invalid", "https://a.invalid"],
)
def test_sign_in_leads_only_within_the_site(visitor, wanted):
    token = visitor("ada").token
    assert visitor().post("/sign-in", data={"token": token, "next": wanted}).location == "/"
    inside = "/jobs/1?class=alpha%2Bbeta"
    assert visitor().post("/sign-in", data={"token": token, "next": inside}).location == inside


def test_the_cookie_is_guarded_and_does_not_hold_the_token(site, visitor):
    ada = visitor("ada")
    cookie = ada.get_cookie("pscls-80")
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", False)
    with ada.session_transaction() as session:
        assert ada.token not in str(dict(session))
    over_https = site.app.test_client().get("https://localhost/sign-in").headers["Set-Cookie"]
    assert over_https.startswith("__Host-")
    assert "; Secure" in over_https


def test_the_key_is_private_and_outlives_a_restart(site):
    file = site.lab.settings.home / "session.key"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert served_app(site.lab).secret_key == site.app.secret_key == file.read_bytes()
