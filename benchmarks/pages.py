"""A results page and a report at 4,401 and at 60,000 proteins, side by side.

    python benchmarks/pages.py DATA

DATA holds proteomes/e_coli.fasta. Both jobs repeat its first 300 sequences under distinct ids, so
the encoder has little to do; a page reads the same tables whatever the sequences are.
Results go to benchmarks/results/pages.json.
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
from harness import ROOT, Server, empty_lab, records, save, seconds

from pscls_server.settings import Settings

sys.path.append(str(ROOT / "tests" / "web"))
from browsers import chromium, sign_in

SIZES = (4_401, 60_000)
DISTINCT = 300
VIEWS = {
    "first page": "",
    "last page": "offset={last}",
    "one class": "class=alpha/beta",
    "confidence 0.9 or more": "min_confidence=0.9",
    "sorted by id": "sort=id",
    "sorted by length": "sort=-length",
    "sorted by class": "sort=class",
    "sorted by confidence": "sort=confidence",
    "one class, sorted by length": "class=all-beta&sort=length",
    "search, a common word": "search=protein",
    "search, one id": "search=p002000",
}


def write_proteome(source: Path, size: int, file: Path) -> Path:
    repeated = enumerate(islice(cycle(records(source)[:DISTINCT]), size))
    file.write_text("".join(f">p{n:06} {r.description}\n{r.sequence}\n" for n, r in repeated))
    return file


def side_by_side(actions: list[Callable[[], object]], rounds: int) -> dict:
    """Median milliseconds of each size, taking turns, after a round to warm up."""
    times = [[seconds(action) for action in actions] for _ in range(rounds + 1)]
    small, large = (1000 * median(taken) for taken in zip(*times[1:], strict=True))
    return {"ms": [round(small, 1), round(large, 1)], "ratio": round(large / small, 2)}


def measure(source: Path, settings: Settings) -> dict:
    with closing(Server(settings)) as server, chromium() as browser:
        with server.client("timer") as client:
            files = [
                write_proteome(source, size, settings.home / f"{size}.fasta") for size in SIZES
            ]
            jobs = [client.wait(client.start_annotation(file)["id"]) for file in files]
        page = browser.new_page()
        sign_in(page, server.url, server.token("timer"))
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        http = httpx.Client(cookies=cookies, trust_env=False, timeout=60)

        def get(address: str) -> bytes:
            return http.get(address).raise_for_status().content

        def view(query: str) -> dict:
            addresses = [
                f"{server.url}/jobs/{job['id']}?{query.format(last=job['records'] - 100)}"
                for job in jobs
            ]
            return {
                "server": side_by_side([partial(get, address) for address in addresses], 21),
                "browser": side_by_side([partial(page.goto, address) for address in addresses], 7),
            }

        pages = {name: view(query) for name, query in VIEWS.items()}
        sources = [f"{server.url}/jobs/{job['id']}/results?format=html" for job in jobs]
        reports = [file.with_suffix(".html") for file in files]
        for address, file in zip(sources, reports, strict=True):
            file.write_bytes(get(address))
        tabs = [browser.new_page() for _ in reports]
        opening = [partial(tab.goto, f.as_uri()) for tab, f in zip(tabs, reports, strict=True)]
        report = {
            "megabytes": [round(file.stat().st_size / 1e6, 2) for file in reports],
            "write": side_by_side([partial(get, address) for address in sources], 1),
            "open": side_by_side(opening, 3),
            "sort": side_by_side([partial(tab.click, "[data-sort=confidence]") for tab in tabs], 5),
        }
        return {"proteins": SIZES, "pages": pages, "report": report}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    source = parser.parse_args().data / "proteomes" / "e_coli.fasta"
    with empty_lab("sqlite") as (settings, _):
        for key, result in measure(source, settings).items():
            save("pages.json", key, result)


if __name__ == "__main__":
    main()
