"""The pages: a blueprint for each subject, calling the same operations as the API."""
