"""What people can do with a lab. The API and the pages both call these, and only these."""
