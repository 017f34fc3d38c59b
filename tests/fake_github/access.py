"""What every endpoint of the fake shares: authentication, errors, bodies and paging."""

import time
from dataclasses import dataclass
from urllib.parse import urlencode

import jwt
from flask import abort, current_app, make_response, request
from pydantic import ValidationError
from werkzeug.local import LocalProxy

from tests.fake_github import schemas

hub = LocalProxy(lambda: current_app.config["hub"])


@dataclass(kw_only=True)
class Token:
    installation: int
    permissions: dict
    repository_ids: list | None
    expires: float

    def reaches(self, repo):
        narrowed_out = self.repository_ids is not None and repo.id not in self.repository_ids
        return repo.installation == self.installation and not narrowed_out

    def may(self, permission, level):
        return self.permissions.get(permission) in (level, "write")


def refuse(status, message, **more):
    abort(make_response({"message": message, **more}, status))


def invalid(message):
    refuse(422, "Validation Failed", errors=[{"code": "custom", "message": message}])


def require_app():
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    try:
        claims = jwt.decode(credential, jwt.Key.load(hub.public_key, "RS256"), algorithms=["RS256"])
    except jwt.InvalidTokenError:
        refuse(401, "A JSON web token could not be decoded")
    if scheme != "Bearer" or str(claims["iss"]) != str(hub.app_id):
        refuse(401, "Bad credentials")
    if claims["exp"] > time.time() + 600:
        refuse(401, "'Expiration time' claim ('exp') is too far in the future")


def live_token(text):
    token = hub.tokens.get(text)
    if token and token.expires > time.time() and token.installation in hub.installations:
        return token
    return None


def require_token():
    text = request.headers.get("Authorization", "").partition(" ")[2]
    return live_token(text) or refuse(401, "Bad credentials")


def require_repo(owner, name, permission):
    token, repo = require_token(), hub.repos.get(f"{owner}/{name}")
    if repo is None or (repo.private and not token.reaches(repo)):
        refuse(404, "Not Found")
    reading = request.method == "GET"
    allowed = token.reaches(repo) and token.may(permission, "read" if reading else "write")
    if not allowed and (repo.private or not reading):
        refuse(403, "Resource not accessible by integration")
    return repo


def body(schema):
    try:
        schemas.validate(schema, request.json)
    except ValidationError as error:
        refuse(422, f"Invalid request.\n\n{error}")
    return request.json


def page(items, *, parameter="page"):
    """The requested page of `items`, and the headers that lead to the next."""
    size = min(request.args.get("per_page", 30, type=int), 100)
    number = request.args.get(parameter, 1, type=int)
    headers = {}
    if number * size < len(items):
        query = urlencode(request.args.to_dict() | {parameter: number + 1})
        headers["Link"] = f'<{request.base_url}?{query}>; rel="next"'
    return items[(number - 1) * size : number * size], headers
