"""Readings that need no model: the page's geometry, and e-invoices."""
