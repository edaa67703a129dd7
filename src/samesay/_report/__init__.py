"""Results as people see them: the report, the server's page and the notebook view."""

from samesay._report.notebook import notebook_html
from samesay._report.page import paste_page, with_layouts

__all__ = ["notebook_html", "paste_page", "with_layouts"]
