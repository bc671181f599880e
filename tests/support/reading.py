"""Reads rendered answers back, as a browser would show them."""

from collections import Counter
from html.parser import HTMLParser


class Parsed(HTMLParser):
    """`text` is what shows, with each item's number. A formula counts as its source."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if number := dict(attributes).get("value"):
            self.text += f"{number}. "

    def handle_data(self, data):
        self.text += data

    @property
    def counts(self):
        return Counter(tag for tag, _ in self.tags)

    @property
    def formulas(self):
        return [attributes["data-tex"] for _, attributes in self.tags if "data-tex" in attributes]
