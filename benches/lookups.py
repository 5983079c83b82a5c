"""Measures calculated fields and lookups: `lookups.py BINARY`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RUNS = int(os.environ.get("PLEACH_RUNS", "5"))
ROWS = 1_000_000
LOOKUPS = 200
LISTED = 100_000
REPLY_SECONDS = 0.05
READ = {"Id": "integer", "Code": "text", "Description": "text", "Quantity": "integer", "Price": "decimal", "Day": "date"}
CALCULATED = {
    "Net": ("decimal", "%Quantity * %Price"),
    "Gross": ("decimal", "Round(%Net * 1.2, 2)"),
    "Size": ("text", 'IIf(%Net > 1000, "large", "small")'),
    "Label": ("text", '%Code & "-" & UCase(Left(%Description, 3))'),
    "Due": ("date", 'DateAdd("d", 30, %Day)'),
}


def definition(calculated: dict[str, tuple[str, str]], rest: str = "") -> str:
    fields = [f'{{ name = "{name}", type = "{kind}", path = "{name}" }}' for name, kind in READ.items()]
    fields += [
        f"{{ name = '{name}', type = '{kind}', expression = '{text}' }}" for name, (kind, text) in calculated.items()
    ]
    start = 'version = 1\nformat = "json"\nentry_point = "/"\n[[transactions]]\nname = "Lines"\n'
    return f"{start}fields = [{', '.join(fields)}]\n{rest}"


def write_rows(folder: Path, count: int) -> None:
    with (folder / "rows.json").open("w") as file:
        for n in range(count):
            values = [n, f"SKU-{n % 9973:04}", f"desk lamp with cable, model {n % 811}", n % 17, n % 49999 / 100]
            print(json.dumps(dict(zip(READ, [*values, f"2026-{n % 12 + 1:02}-{n % 28 + 1:02}"], strict=True))), file=file)


def seconds(binary: Path, folder: Path, toml: str) -> float:
    (folder / "rows.toml").write_text(toml)
    command = [str(binary), "read", "rows.json", "--definition", "rows.toml", "--format", "csv"]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def calculated_fields(binary: Path, folder: Path) -> None:
    write_rows(folder, ROWS)
    runs = [[seconds(binary, folder, definition(fields)) for fields in ({}, CALCULATED)] for _ in range(RUNS)]
    plain, calculated = map(statistics.median, zip(*runs, strict=True))
    print(f"{ROWS:,} rows to CSV: {plain:.2f} s; with five calculated fields {calculated:.2f} s ({calculated / plain:.2f}x)")


@contextmanager
def serving(handler: type[BaseHTTPRequestHandler]) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class SlowService(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        time.sleep(REPLY_SECONDS)
        self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n{"id":1}')


def concurrent_lookups(binary: Path, folder: Path) -> None:
    write_rows(folder, LOOKUPS)
    lookup = '[lookups.L]\nbehaviour = "S"\nurl = "/%[1]"\nreturn_path = "/id"\ncache = false'
    toml = definition({"Found": ("integer", 'WebserviceLookup("L", %Id, True)')}, lookup)
    with serving(SlowService) as url:
        times = []
        for limit in (1, 5):
            behaviour = f'base_url = "{url}"\nrate_limit = {{ concurrent = {limit} }}'
            (folder / "services.toml").write_text(f"version = 1\n[behaviours.S]\n{behaviour}")
            times.append(seconds(binary, folder, toml))
    print(f"{LOOKUPS} lookups: {times[0]:.2f} s one at a time; {times[1]:.2f} s five at once ({times[0] / times[1]:.2f}x)")


class ListService(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"all": [{"key": n, "id": -n} for n in range(LISTED)]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def searched_list(binary: Path, folder: Path) -> None:
    write_rows(folder, LISTED)
    lookup = "[lookups.L]\nbehaviour = 'S'\nurl = '/'\nreturn_path = '/all[key=\"%[1]\"]/id'"
    toml = definition({"Found": ("integer", 'WebserviceLookup("L", %Id, True)')}, lookup)
    with serving(ListService) as url:
        (folder / "services.toml").write_text(f"version = 1\n[behaviours.S]\nbase_url = '{url}'")
        print(f"{LISTED:,} values, each looked up in one reply of as many items: {seconds(binary, folder, toml):.2f} s")


def main(binary: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        calculated_fields(binary.resolve(), Path(folder))
        concurrent_lookups(binary.resolve(), Path(folder))
        searched_list(binary.resolve(), Path(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
