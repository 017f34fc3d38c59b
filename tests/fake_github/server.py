"""The fake's HTTP front: routing, injected faults, and git's smart protocol."""

import gzip
import re
import subprocess

from flask import Flask, Response, g, make_response, request
from werkzeug.exceptions import HTTPException

from tests.fake_github import apps, checks, graph, rest
from tests.fake_github.access import hub, live_token
from tests.fake_github.repos import GIT_ENV


def create_server(state):
    app = Flask(__name__)
    app.config["hub"] = state
    app.register_blueprint(apps.site)
    app.register_blueprint(apps.api, url_prefix="/api/v3")
    app.register_blueprint(rest.api, url_prefix="/api/v3/repos/<owner>/<name>")
    app.register_blueprint(checks.api, url_prefix="/api/v3/repos/<owner>/<name>")
    app.post("/api/graphql")(graph.answer)
    app.get("/<owner>/<name>/info/refs")(fetch)
    app.post("/<owner>/<name>/git-upload-pack")(fetch)
    app.before_request(apply_rules)
    app.after_request(lose_reply)
    app.errorhandler(Exception)(report)
    return app


def apply_rules():
    path = request.path
    if path == "/api/graphql":
        path += "/" + re.search(r"\{\s*(\w+)", request.json["query"])[1]
    for rule in hub.take_rules(request.method, path):
        if rule.before:
            rule.before()
        elif rule.after_write:
            g.instead = rule.reply
        else:
            return rule.reply
    return None


def lose_reply(response):
    return make_response(g.instead) if "instead" in g else response


def report(error):
    if isinstance(error, HTTPException):
        return {"message": error.name}, error.code
    hub.errors.append(error)
    return {"message": repr(error)}, 500


def fetch(owner, name):
    repo = hub.repos.get(f"{owner}/{name.removesuffix('.git')}")
    login = request.authorization
    token = login and login.username == "x-access-token" and live_token(login.password)
    hidden = repo is None or repo.private
    if not token and (login or hidden):
        return "Authentication failed.", 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}
    if repo is None or (hidden and not (token.reaches(repo) and token.may("contents", "read"))):
        return "Repository not found.", 404
    sent = request.get_data()
    if request.content_encoding == "gzip":
        sent = gzip.decompress(sent)
    command, preface, kind = ["git", "upload-pack", "--stateless-rpc"], b"", "result"
    if request.method == "GET":
        if request.args.get("service") != "git-upload-pack":
            return "Write access to repository not granted.", 403
        command.append("--advertise-refs")
        preface, kind = b"001e# service=git-upload-pack\n0000", "advertisement"
    env = GIT_ENV | {"GIT_PROTOCOL": request.headers.get("Git-Protocol", "")}
    done = subprocess.run([*command, repo.path], input=sent, env=env, capture_output=True)
    return Response(preface + done.stdout, content_type=f"application/x-git-upload-pack-{kind}")
