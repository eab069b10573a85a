"""WARC records written out by hand, as other tools write them."""

from otsing.warc import records, visits

HTML = b"<title>Katus</title><p>Plekk katus peab vett ja kestab kaua."
DATE = "2026-03-01T10:00:00Z"


def record(kind, url, block, date=DATE, **fields):
    named = {"Type": kind, "Target-URI": url, "Date": date} | fields
    head = "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in named.items())
    head += "Content-Type: text/html\r\n" if kind == "resource" else ""
    return f"WARC/1.0\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def response(url, body=HTML, status="200 OK", headers=(), kind="response", **fields):
    lines = [f"HTTP/1.1 {status}", *headers]
    if not any(line.lower().startswith("content-type") for line in headers):
        lines.append("Content-Type: text/html")
    return record(kind, url, "\r\n".join([*lines, "", ""]).encode() + body, **fields)


def visits_in(path):
    with path.open("rb") as file:
        for each in records.read(file):
            yield visits.interpret(each)
