"""A JSON schema or value as a contract's items: each path, such as `out.pages[].line`, with its traits."""

import json
from collections import defaultdict

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
_BOUNDS = {"min": "minimum exclusiveMinimum minLength minItems", "max": "maximum maxLength maxItems"}


class Shape(defaultdict):
    def __init__(self):
        super().__init__(set)

    def takes(self, path, schema, document=None):
        """What a caller may send."""
        for at, form, is_required in _walk(path, schema, document or schema):
            traits = self[at]
            traits |= {f"choice {each}" for each in _choices(form)}
            traits |= {
                f"{kind} {form[key]:.0f}" for kind in _BOUNDS for key in _BOUNDS[kind].split() if key in form
            }
            if "type" in form:
                traits.add(f"takes {form['type']}" + (" of these" if _choices(form) else ""))
            if form.get("default") is not None and not isinstance(form["default"], dict):
                traits.add(f"default {json.dumps(form['default'])}")
            if is_required is not None:
                traits.add("required" if is_required else "optional")
        return self

    def gives(self, path, schema, document=None):
        """What a caller may get. Null counts as left out, as it is in our replies."""
        optional = set()
        for at, form, is_required in _walk(path, schema, document or schema):
            self[at] |= {f"value {each}" for each in _choices(form)}
            if form.get("type") == "null":
                optional.add(at)
            elif "type" in form:
                self[at].add(f"gives {form['type'].replace('integer', 'number')}")
            if is_required or form.get("default") is not None:
                self[at].add("always")
        for at in optional:
            self[at].discard("always")
        return self

    def gave(self, path, value, named_by_data=()):
        """What a caller did get. The keys of the objects in `named_by_data` are not part of the shape."""
        self[path].add(f"gives {_TYPES.get(type(value), 'null')}")
        if isinstance(value, dict):
            for key, each in value.items():
                self.gave(f"{path}.{'*' if path.endswith(named_by_data) else key}", each, named_by_data)
        elif isinstance(value, list):
            for each in value:
                self.gave(f"{path}[]", each, named_by_data)
        return self


def _walk(path, schema, document, is_required=None, within=()):
    if not isinstance(schema, dict):
        return
    yield path, schema, is_required
    if (ref := schema.get("$ref")) and ref not in within:
        yield from _walk(path, _target(ref, document), document, None, (*within, ref))
    tags = {ref: f"<{tag}>" for tag, ref in schema.get("discriminator", {}).get("mapping", {}).items()}
    for form in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _walk(path + tags.get(form.get("$ref"), ""), form, document, None, within)
    for key, each in schema.get("properties", {}).items():
        yield from _walk(
            f"{path}.{key}".lstrip("."), each, document, key in schema.get("required", ()), within
        )
    for each in (schema.get("items"), *schema.get("prefixItems", ())):
        yield from _walk(f"{path}[]", each, document, None, within)
    yield from _walk(f"{path}.*", schema.get("additionalProperties"), document, None, within)


def _target(ref, document):
    for step in ref.split("/")[1:]:
        document = document[step]
    return document


def _choices(form):
    return form.get("enum", [form["const"]] if "const" in form else [])
