"""The pscls service: storage, jobs, the HTTP API and the pages."""
