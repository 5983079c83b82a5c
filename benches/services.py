"""Measures what the proxy adds to a request, and races a paged read against dlt. The service is on loopback."""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from documents import Maker, compact
from timing import RUNS, Contender, heading, race, row

PAGE_SIZE = 20
PAGES = 1_000
REQUESTS = 2_000
TOKEN = "a-token-for-the-benchmark"
SERVICES = """version = 1
[behaviours.BOOKS]
base_url = "http://127.0.0.1:{port}"
paging = {{ kind = "page", parameter = "page" }}
auth = {{ kind = "bearer", token = "{token}" }}
"""


def start_service() -> int:
    """Serves `/Invoices?pages=N&page=N` from a process of its own, and gives its port."""
    maker = Maker()
    invoices = compact([maker.invoice() for _ in range(PAGE_SIZE)])

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            query = {name: int(values[0]) for name, values in parse_qs(urlsplit(self.path).query).items()}
            records = invoices.replace("INV-", f"INV-{query['page']}-") if query["page"] <= query["pages"] else "[]"
            body = f'{{"Status":"OK","Invoices":{records}}}'.encode()
            head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
            self.wfile.write(head.encode() + body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True).start()
    return server.server_port


def latency(binary: Path, services: Path, port: int) -> None:
    heading("Median request on loopback", ["Reply", "Direct", "Through the proxy", "Added"])
    command: list[str | Path] = [binary, "serve", "--port", "0", "--services", services]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            address = urlsplit(server.stdout.readline().strip())
            direct, proxy = HTTPConnection("127.0.0.1", port), HTTPConnection("127.0.0.1", address.port)
            secret = {"x-pleach-secret": address.fragment.removeprefix("proxy=")}
            for url in ("/Invoices?pages=0&page=1", "/Invoices?pages=1&page=1"):
                forwarded = json.dumps({"behaviour": "BOOKS", "url": url}).encode()
                plain, proxied = [], []
                for _ in range(REQUESTS):
                    seconds, reply = timed(direct, url, None, {})
                    plain.append(seconds * 1000)
                    seconds, answer = timed(proxy, "/proxy/send", forwarded, secret)
                    proxied.append(seconds * 1000)
                    assert answer.endswith(reply)
                before, after = statistics.median(plain), statistics.median(proxied)
                row([f"{len(reply):,} bytes", f"{before:.2f} ms", f"{after:.2f} ms", f"**{after - before:.2f} ms**"])
        finally:
            server.terminate()


def timed(connection: HTTPConnection, url: str, body: bytes | None, headers: dict[str, str]) -> tuple[float, bytes]:
    start = time.perf_counter()
    connection.request("POST" if body else "GET", url, body, headers)
    reply = connection.getresponse().read()
    return time.perf_counter() - start, reply


def read_with_dlt(port: int, pages: int, out: Path) -> None:
    """Extracts and normalises, without loading, and prints the seconds taken once dlt is imported."""
    os.environ |= {"RUNTIME__DLTHUB_TELEMETRY": "false", "DATA_WRITER__DISABLE_COMPRESSION": "true"}
    import dlt
    from dlt.sources.helpers.rest_client.client import RESTClient
    from dlt.sources.helpers.rest_client.paginators import PageNumberPaginator

    def invoices() -> Iterator[Any]:
        pager = PageNumberPaginator(base_page=1, total_path=None)
        client = RESTClient(f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {TOKEN}"}, paginator=pager)
        yield from client.paginate("/Invoices", params={"pages": pages}, data_selector="Invoices")

    start = time.perf_counter()
    pipeline = dlt.pipeline("books", pipelines_dir=str(out), destination=dlt.destinations.filesystem(out.as_uri()))
    pipeline.extract(invoices(), table_name="invoices", loader_file_format="jsonl")
    assert pipeline.normalize().row_counts["invoices"] == pages * PAGE_SIZE
    print(time.perf_counter() - start)


def paging(binary: Path, services: Path, port: int, folder: Path) -> None:
    heading(f"Pages of {PAGE_SIZE} invoices to JSON Lines, detection included", ["Pages", "Pleach", "dlt", "Ratio"])
    for pages in (PAGES // 10, PAGES):
        ours, theirs = folder / "pleach", folder / "dlt"
        source = [f"/Invoices?pages={pages}", "--behaviour", "BOOKS", "--services", str(services)]
        pleach = Contender("Pleach", [binary, "read", *source, "--format", "jsonl", "--out", ours], ours)
        peer = [sys.executable, "-B", __file__, "--dlt", str(port), str(pages), str(theirs)]
        dlt = Contender("dlt", peer, theirs, times_itself=True)
        race([pleach, dlt], min(RUNS, 3))
        assert len((ours / "Invoices.jsonl").read_bytes().splitlines()) == pages * PAGE_SIZE
        figures = (f"{one.seconds:.2f} s, {one.megabytes:.0f} MB" for one in (pleach, dlt))
        row([f"{pages:,}", *figures, f"**{dlt.seconds / pleach.seconds:.1f}×**"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, nargs="?", default=Path("target/release/pleach"))
    parser.add_argument("--dlt", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.dlt:
        return read_with_dlt(int(arguments.dlt[0]), int(arguments.dlt[1]), Path(arguments.dlt[2]))
    port = start_service()
    with tempfile.TemporaryDirectory() as name:
        services = Path(name) / "services.toml"
        services.write_text(SERVICES.format(port=port, token=TOKEN))
        latency(arguments.binary, services, port)
        paging(arguments.binary, services, port, Path(name))


if __name__ == "__main__":
    main()
