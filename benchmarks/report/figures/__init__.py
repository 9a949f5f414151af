"""The report's figures, as SVG and PDF."""
