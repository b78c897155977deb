"""One lab with something on every page, its real server, and browsers to visit it."""

import re
from contextlib import closing
from types import SimpleNamespace

import pytest

from proteins import MYOGLOBIN, TWO, UBIQUITIN, ended, inline, two_families, with_dataset
from pscls_server.app import served_app
from pscls_server.lab import Lab
from pscls_server.operations import access, annotations, benchmarks, exports, models
from pscls_server.operations.access import Caller, Role
from pscls_server.settings import Settings
from servers import Server

from .browsers import CHROMIUM, chromium

MARKUP = "\"'></script></title><img/src=x/onerror=alert(1)>{{7*7}}"
LABEL = "<i>&$x^$"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Ada has a job of 2 files and 124 records, a dataset, a model and a benchmark run."""
    ada = Caller("ada", Role.MEMBER)
    odd = f">{MARKUP} {MARKUP}\n{UBIQUITIN}\n>=1+1 @SUM(A1)\n{MYOGLOBIN}\n>short{MARKUP}\nMKV\n"
    copies = "".join(f">copy{number} of myoglobin\n{MYOGLOBIN}\n" for number in range(119))
    with closing(Lab(Settings(tmp_path_factory.mktemp("site")))) as lab:
        files = [inline(TWO + odd, MARKUP), inline(copies, "copies.fasta")]
        job = ended(lab, annotations.submit(lab, ada, files))
        ended(lab, exports.submit(lab, ada, {}, kind="pssm", files=[inline(TWO)]))
        text = two_families().replace(" grasp", f" {LABEL}").replace(">globin", f">{MARKUP}")
        with_dataset(lab, "set", ada, f"{text}>mislabelled{MARKUP} globin\n{UBIQUITIN}\n")
        training = ended(lab, models.train(lab, ada, "set", "esm", "mine", {}))
        for protocol in ("nested", "published"):
            ended(lab, benchmarks.submit(lab, ada, "set", {}, protocol=protocol))
        results = f"/jobs/{job['id']}"
        yield SimpleNamespace(
            lab=lab,
            app=served_app(lab),
            job=job,
            results=results,
            markup=MARKUP,
            pages=[
                *("/", "/jobs", results, f"/jobs/{training['id']}"),
                *(f"{results}/proteins/{position}" for position in (0, 2, 4)),
                *("/datasets", "/datasets/set", "/models", "/models/esm", "/models/mine"),
                *("/benchmarks", "/leaderboards/set", "/leaderboards/25PDB", "/benchmarks/1"),
            ],
        )


@pytest.fixture
def visitor(site):
    """`visitor(name, role)` is a signed-in test client that sends its CSRF token."""

    def client_of(name=None, role="member"):
        client = site.app.test_client()

        def take_csrf_token():
            found = re.search(r'name="csrf_token" value="(.*?)"', client.get("/sign-in").text)
            client.environ_base["HTTP_X_CSRFTOKEN"] = found[1]

        take_csrf_token()
        if name:
            client.token = access.create_token(site.lab, name, Role(role))
            assert client.post("/sign-in", data={"token": client.token}).status_code == 303
            take_csrf_token()
        return client

    return client_of


@pytest.fixture(scope="module")
def server(site):
    with closing(Server(site.lab.settings)) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script error, a dialog or a breach of the security policy."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults
