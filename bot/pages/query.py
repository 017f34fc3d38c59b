"""The query parameters that page through a list, or choose from it."""

from flask import request

PAGE_SIZE = 50


def query_number(name: str) -> int:
    """The request's parameter `name`, within what the database takes. 0 if it is not a number."""
    return min(max(request.args.get(name, 0, type=int), 0), 2**53)
