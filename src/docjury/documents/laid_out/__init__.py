"""Files that have no pages of their own, such as a workbook or an XML e-invoice, laid out once as pages."""
