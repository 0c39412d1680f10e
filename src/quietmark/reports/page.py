"""Self-contained HTML pages. All text is escaped, and nothing is loaded from elsewhere."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

from quietmark.core.model import ModelInfo
from quietmark.reports.figures import svg_address

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str
    caption: str
    is_large: bool = False  # else it shares its row with others

    @property
    def address(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Section:
    """Shown in this order: title, text, headline figures, pictures, plots, table, own markup."""

    title: str
    text: Sequence[str] = ()
    headlines: Mapping[str, str] | None = None
    figures: Sequence["Figure | bytes"] = ()
    rows: Sequence[Mapping[str, Any]] = ()
    pictures: Sequence[Picture] = ()
    # It heads the sections up to the next chapter, and is listed at the top of the page.
    is_chapter: bool = False
    html: Markup | None = None  # from a sport's own template, which has escaped its text


def render_page(
    title: str,
    subtitle: str,
    sections: Sequence[Section],
    model: ModelInfo | None = None,
    style: str = "",
    script: str = "",
) -> str:
    """`style` and `script` are a sport's own files. The page may run that script and no other."""
    return _template().render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        model=model,
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("quietmark.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["svg_address"] = svg_address
    return environment.get_template("page.html")
