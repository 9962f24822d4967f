"""Reports: each is one HTML file that works offline and prints well."""
