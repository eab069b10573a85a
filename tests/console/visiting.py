"""A console, and one visitor of it who needs no browser."""

import re

from otsing.console import app
from otsing.console.context import Console

NAME, PASSWORD = "editor", "õige hobune 42"


class Visitor:
    def __init__(self, installation, **options):
        self.now = 1_000_000.0
        self.console = Console(installation, now=lambda: self.now, **options)
        self.app = app.create(self.console)
        self.client = self.app.test_client()

    def get(self, path, **options):
        return self.client.get(f"/console{path}", **options)

    def token(self):
        page = self.get("/log", follow_redirects=True).text
        return re.search(r'name="csrf_token" value="([^"]+)"', page)[1]

    def post(self, path, form=(), **options):
        data = {"csrf_token": self.token(), **dict(form)}
        return self.client.post(f"/console{path}", data=data, **options)

    def sign_in(self, name=NAME, password=PASSWORD, **options):
        return self.post("/sign-in", {"name": name, "password": password}, **options)

    @property
    def is_signed_in(self):
        return self.get("/log").status_code == 200

    def routes(self, method):
        """A path for each route that takes this method."""
        samples = {"number": 1, "section": "crawl", "kind": "pins", "name": "searches"}
        return [
            re.sub(r"<(?:.*:)?(\w+)>", lambda part: str(samples[part[1]]), rule.rule)
            for rule in self.app.url_map.iter_rules()
            if method in rule.methods and rule.endpoint != "static"
        ]
