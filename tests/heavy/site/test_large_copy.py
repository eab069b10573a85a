import subprocess
import sys

from otsing.model.page import Page
from tests.support.stored import store

URL = "http://a.test/"

# In a process of its own, and on a new thread each time, as a server's pool of threads would.
_OPEN_TEN_TIMES = f"""
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import psutil
from otsing.connections import embedded
from otsing.web import events
from otsing_local.invoke import bound

search = bound("search", embedded(Path(sys.argv[1]), *sys.argv[2:]))
for thread in [ThreadPoolExecutor(1) for _ in range(10)]:
    answer = thread.submit(search, events.get("/cache", {{"url": "{URL}"}})).result()
    assert answer["statusCode"] == 200
    print(psutil.Process().memory_info().rss >> 20)
# Not getrusage, whose peak starts from that of the parent process.
print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) >> 10)
"""


def test_ten_copies_of_a_19_mb_page_take_level_memory(connections, tmp_path):
    sentence = "Some ordinary words about roofs, gardens and libraries. " * 2
    text = "".join(f"<p>{number} {sentence}</p>\n" for number in range(150_000))
    body = f"{text}😀".encode()  # one such character makes Python keep four bytes for each
    assert len(body) > 18_500_000
    store(connections, Page(URL, body, {"content-type": "text/html; charset=utf-8"}))

    where = [tmp_path / "data", connections.opensearch_url, connections.index_prefix]
    printed = subprocess.check_output([sys.executable, "-c", _OPEN_TEN_TIMES, *where], text=True)
    *after_each, peak = map(int, printed.split())
    assert max(after_each[5:]) < max(after_each[:5]) + 50
    assert peak < 512
