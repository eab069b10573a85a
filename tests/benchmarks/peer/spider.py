"""The peer: Scrapy, trafilatura (fast), gzip files and OpenSearch bulk, as one would write it.

It runs in a venv of its own: spider.py FOLDER OPENSEARCH INDEX SEED... prints the pages indexed.
"""

import gzip
import hashlib
import sys
from pathlib import Path

import scrapy
import trafilatura
from opensearchpy import OpenSearch, helpers
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

FOLDER, OPENSEARCH, INDEX, *SEEDS = sys.argv[1:]
SETTINGS = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 0,
    "CONCURRENT_REQUESTS": 32,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}
client = OpenSearch(OPENSEARCH, timeout=120)
waiting = []


class Spider(scrapy.Spider):
    name = "peer"
    start_urls = SEEDS
    links = LinkExtractor()

    def parse(self, response):
        if not isinstance(response, scrapy.http.HtmlResponse):
            return
        id = hashlib.sha256(response.url.encode()).hexdigest()
        (Path(FOLDER) / f"{id}.gz").write_bytes(gzip.compress(response.body, compresslevel=5))
        title = response.css("title::text").get("")
        text = trafilatura.extract(response.text, fast=True) or ""
        waiting.append({"_id": id, "url": response.url, "title": title, "text": text})
        if len(waiting) == 200:
            flush()
        for link in self.links.extract_links(response):
            if link.url.startswith(tuple(SEEDS)):
                yield response.follow(link)


def flush():
    helpers.bulk(client, waiting, index=INDEX)
    waiting.clear()


client.indices.create(index=INDEX, body={"settings": {"number_of_replicas": 0}})
process = CrawlerProcess(SETTINGS)
process.crawl(Spider)
process.start()
flush()
client.indices.refresh(index=INDEX)
print(client.count(index=INDEX)["count"])
