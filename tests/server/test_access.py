import re

import pytest
from sqlalchemy import select

from proteins import TWO, annotated, ended, inline, two_families, with_dataset
from pscls_server.api import PREFIX, PUBLIC
from pscls_server.operations import access, benchmarks, models
from pscls_server.store.tables import tokens

ADA = access.Caller("ada", access.Role.MEMBER)
OPEN, OWN = "open", "own"
# What another member gets from each route when it names Ada's things: OPEN is any answer but a
# refusal, and OWN is a listing that must come back without them.
ROUTES = {
    "GET /status": OPEN,
    "GET /metrics": OPEN,
    "GET /methods": OPEN,
    "PUT /uploads/<upload>": OPEN,
    "POST /annotations": OPEN,
    "POST /exports": OPEN,
    "GET /jobs": OWN,
    "GET /jobs/<job_id>": 404,
    "POST /jobs/<job_id>/cancel": 404,
    "POST /jobs/<job_id>/retry": 404,
    "GET /jobs/<job_id>/results": 404,
    "GET /predictions": OWN,
    "GET /predictions/<job_id>/<position>": 404,
    "GET /predictions/<job_id>/<position>/neighbours": 404,
    "GET /predictions/<job_id>/<position>/plot": 404,
    "GET /datasets": OPEN,
    "POST /datasets": 403,
    "POST /catalogue/<name>": 404,
    "GET /datasets/<name>": OPEN,
    "GET /datasets/<name>/file": OPEN,
    "DELETE /datasets/<name>": 403,
    "POST /trainings": 403,
    "GET /models": OPEN,
    "POST /models": OPEN,
    "GET /models/<name>": OPEN,
    "GET /models/<name>/file": OPEN,
    "DELETE /models/<name>": 403,
    "POST /promotions": 403,
    "DELETE /promotions/last": 403,
    "POST /benchmarks": OPEN,
    "GET /benchmarks": OPEN,
    "GET /benchmarks/<result>": OPEN,
    "DELETE /benchmarks/<result>": 403,
    "GET /benchmarks/<result>/plot": OPEN,
    "GET /benchmarks/<result>/mcnemar/<other>": OPEN,
    "GET /comparisons/<dataset>": OPEN,
}
BODIES = {
    "POST /datasets": {"name": "adas", "file": inline(two_families(seed=1))},
    "POST /trainings": {"dataset": "adas", "name": "adas"},
    "POST /promotions": {"model": "adas"},
}


def routes_of(app):
    return {
        f"{method} {re.sub('<[^>]*:', '<', rule.rule.removeprefix(PREFIX))}"
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith(PREFIX) and rule.rule not in PUBLIC
    }


def call(client, route):
    method, pattern = route.split()
    path = re.sub("<(name|dataset)>", "adas", pattern).replace("<position>", "0")
    return client.open(PREFIX + re.sub("<.*?>", "1", path), method=method, json=BODIES.get(route))


def test_every_route_refuses_as_the_roles_say(lab, api):
    annotated(lab, TWO, ADA)
    with_dataset(lab, "adas", ADA)
    ended(lab, models.train(lab, ADA, "adas", "esm", "adas", {}))
    ended(lab, benchmarks.submit(lab, ADA, "adas", {}))
    nobody, revoked, reader, member = api(None), api("gone"), api("rea", "reader"), api("bob")
    access.revoke_tokens(lab, "gone")

    assert routes_of(nobody.application) == set(ROUTES)
    for route, expected in ROUTES.items():
        assert call(nobody, route).status_code == 401, route
        assert call(revoked, route).status_code == 401, route
        answer = call(member, route)
        if expected == OWN:
            assert answer.json["items"] == [], route
        elif expected == OPEN:
            assert answer.status_code in (200, 422), route
        else:
            assert answer.status_code == expected, route
        same_as_member = route.startswith("GET")
        assert call(reader, route).status_code == (answer.status_code if same_as_member else 403)
    for allowed in (api("ada"), api("root", "admin")):
        private = (route for route in ROUTES if route.startswith(("GET /jobs", "GET /pred")))
        assert {call(allowed, route).status_code for route in private} == {200}
        assert len(call(allowed, "GET /predictions").json["items"]) == 2
    assert member.get(f"{PREFIX}/predictions?job=1").status_code == 404
    assert member.get(f"{PREFIX}/predictions?id=ubq").json["items"] == []
    assert call(api("ada"), "POST /promotions").status_code == 403
    assert call(api("ada"), "DELETE /datasets/<name>").json == {"deleted": ["adas:1"]}
    assert call(api("root", "admin"), "DELETE /models/<name>").json == {"deleted": ["adas:1"]}


@pytest.mark.parametrize("path", PUBLIC)
def test_health_and_the_description_need_no_token(api, path):
    assert api(None).get(path).status_code == 200


def test_an_upload_is_its_senders_alone(api):
    api("ada").put(f"{PREFIX}/uploads/mine", data=TWO)
    request = {"files": [{"name": "x", "upload": "mine"}]}
    assert api("bob").post(f"{PREFIX}/annotations", json=request).status_code == 404
    assert api("ada").post(f"{PREFIX}/annotations", json=request).status_code == 202


def test_only_a_tokens_hash_is_stored(lab):
    token = access.create_token(lab, "ada", access.Role.MEMBER)
    with lab.database.read() as connection:
        assert token.removeprefix("pscls_") not in repr(connection.execute(select(tokens)).all())
    assert access.authenticate(lab, token) == ADA
