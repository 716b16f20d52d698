"""Filling a report's template."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from annai.storage import private_file

_SHARED = Path(__file__).parent


def write_page(
    path: Path, template: Path, values: Mapping[str, object], *, scripts: Sequence[Path] = ()
) -> None:
    """Every value is escaped, and the page may load nothing and run no script but its own and `scripts`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _SHARED]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "number": "{:,}".format}
    script = "\n".join(each.read_text("utf-8") for each in (_SHARED / "page.js", *scripts))
    page = environment.get_template(template.name).render(
        values,
        page_script=script,
        page_script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with private_file(path) as draft:
        draft.write_text(page, "utf-8", "replace", newline="\n")


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
