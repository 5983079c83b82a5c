import glob
import json
import os

import pytest
from readers import ROOT, expected_tables

LONG = "Supplier_Party_Postal_Address_Country_Subentity_Identification_Code_"
AWKWARD = {
    "values": [
        {
            "long_id": [9007199254740993, 2**63 - 1, -(2**63)][number % 3],
            "huge": 10**40,
            "text": text,
            "local": "2026-03-29T01:30:00",
            "zoned": "2026-03-29T01:30:00.250+13:00",
            "fine": "2026-03-29T01:30:00.1234567Z",
            "mixed": "2026-03-29T01:30:00" + "Z" * (number % 2),
            "never": "9999-12-31T23:59:59Z",
            "old": "1850-02-28",
            "flag": number % 2 == 0,
            "nothing": None,
        }
        for number, text in enumerate(
            ["=1+1", "", None, " a,b ", 'say "x"', "it's; \\", "a\r\nb\n.quit\n", "😀" * 20_000, "\x01", "-5", ":name"]
        )
    ],
    "escapes": [{"text": text} for text in ["_x0041_", "_x005F_x0041_", " \t", "\ufffe\x7f\x85", "\\.", "\n/\ngo\n#\n"]],
    "nul": [{"text": "a\0b"}, {"text": "c"}],
    "names": [
        {
            "xmin": 1,
            'a"b': 2,
            LONG + "A" + LONG: 3,
            LONG + "B" + LONG: 4,
            "sqlite_master": [{"a": 1}],
            "pg_class": [{"a": 2}],
            "History": [{"a": 3}],
            "../x: [y]?": [{"a": 4}],
            "CON": [{"a": 5}],
            "names_pkey": [{"a": 6}],
            LONG + "list": [{"a": 7}],
        }
    ],
}


def replies(depth):
    inner = [replies(depth - 1), replies(0)] if depth else []
    return {"text": f"level {depth}", "replies": inner, "tags": [{"tag": f"t{depth}"}]}


DOCUMENTS = {
    **{f"{name}.json": json.dumps(records) for name, records in AWKWARD.items()},
    "numbers.json": '[{"a": 40.00, "b": 1.5e-7, "c": 1e400, "d": -0.5, "e": 12345678901234567890.123456789},'
    '{"a": -0.10, "b": 2E+3, "c": 1, "d": 0, "e": 0.1}]',
    "nested.json": json.dumps([replies(6), replies(1)]),
    "empty.json": '{"Invoices": []}',
    "wide.json": json.dumps([{f"field{n}": [n, f"text {n}" * 5, True][n % 3] for n in range(2500)}] * 2),
}
# PLEACH_DOCUMENTS names further documents to check, as patterns with the separator of PATH.
FILES = [
    *sorted(path for path in (ROOT / "examples").iterdir() if path.suffix in (".json", ".xml")),
    *sorted(
        file for pattern in os.environ.get("PLEACH_DOCUMENTS", "").split(os.pathsep) for file in glob.glob(pattern)
    ),
]


@pytest.fixture(scope="session", params=[*DOCUMENTS, *FILES], ids=os.path.basename)
def document(request, tmp_path_factory):
    if request.param not in DOCUMENTS:
        return request.param
    path = tmp_path_factory.mktemp("documents") / request.param
    path.write_text(DOCUMENTS[request.param])
    return path


@pytest.fixture(scope="session")
def expected(document):
    return expected_tables(document)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write
