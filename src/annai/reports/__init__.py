"""Self-contained HTML reports. Each extends `page.html`, and draws on the macros in `parts.html`."""

from annai.reports.rendering import percent, write_page

__all__ = ["percent", "write_page"]
