"""Holds what the fake sends and accepts to GitHub's published REST and webhook schemas."""

import json
from datetime import date, datetime
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel

BLANKS = {
    str: "",
    int: 0,
    float: 0.0,
    bool: False,
    date: "2026-01-01",
    datetime: "2026-01-01T00:00:00Z",
}


def model(name):
    from githubkit_schemas.v2022_11_28 import models  # Takes a second, which most tests can skip.

    return getattr(models, name)


def shaped(name, facts):
    """`facts` as the named schema has them: other required fields blank, unknown ones dropped."""
    data = _fill(model(name), facts)
    validate(name, data)
    return data


def validate(name, data):
    model(name).model_validate_json(json.dumps(data), strict=True)


def _choices(annotation):
    if get_origin(annotation) is Annotated:
        return _choices(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [choice for part in get_args(annotation) for choice in _choices(part)]
    return [annotation]


def _is_model(choice):
    return isinstance(choice, type) and issubclass(choice, BaseModel)


def _fill(annotation, value):
    choices = _choices(annotation)
    if isinstance(value, list):
        item = next(get_args(choice)[0] for choice in choices if get_origin(choice) is list)
        return [_fill(item, element) for element in value]
    schema = next(filter(_is_model, choices), None)
    if not isinstance(value, dict) or schema is None or not schema.model_fields:
        return value
    data = {}
    for name, field in schema.model_fields.items():
        key = field.alias or name
        if key in value:
            data[key] = _fill(field.annotation, value[key])
        elif field.is_required():
            data[key] = _blank(field.annotation)
    return data


def _blank(annotation):
    choices = _choices(annotation)
    first = choices[0]
    if NoneType in choices:
        return None
    if get_origin(first) is Literal:
        return get_args(first)[0]
    if get_origin(first) is list:
        return []
    return _fill(first, {}) if _is_model(first) else BLANKS[first]
