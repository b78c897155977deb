"""The site and the self-contained report, rendered on the server from one set of templates."""
