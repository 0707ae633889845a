"""A report as one HTML file, which needs no network and runs no script."""

import base64
from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from formnlu_core.register.display.links import link_to
from formnlu_core.register.display.listings import Listing, Source


def as_page(
    title: str, subtitle: str, listings: Sequence[Listing], chart: bytes | None, crops: Mapping[Source, bytes]
) -> bytes:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.globals |= {"zip": zip, "link_to": link_to}
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = templates.get_template("report.html")
    return template.render(title=title, subtitle=subtitle, listings=listings, chart=chart, crops=crops).encode()
