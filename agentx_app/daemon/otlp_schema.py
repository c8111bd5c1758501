"""OTLP for /openapi.json. The route reads its body itself, so FastAPI cannot describe it."""

from typing import Any

from agentx_app.daemon.otlp import PROTOBUF

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_WHOLE = {"type": ["string", "integer"]}


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _either_way(as_json: Schema) -> Schema:
    return {"content": {"application/json": {"schema": as_json}, PROTOBUF: {}}}


_VALUE = _object(stringValue=_TEXT, intValue=_WHOLE, arrayValue=_object(), kvlistValue=_object())
_ATTRIBUTES = _list(_object(key=_TEXT | {"examples": ["gen_ai.operation.name"]}, value=_VALUE))
_SPAN = _object(
    traceId=_TEXT | {"description": "16 bytes, in hex or base64."},
    spanId=_TEXT | {"description": "8 bytes, in hex or base64."},
    parentSpanId=_TEXT,
    name=_TEXT,
    flags={"type": "integer"},
    startTimeUnixNano=_WHOLE,
    endTimeUnixNano=_WHOLE,
    attributes=_ATTRIBUTES,
    status=_object(code=_WHOLE, message=_TEXT),
)
_GROUP = _object(resource=_object(attributes=_ATTRIBUTES), scopeSpans=_list(_object(spans=_list(_SPAN))))
_PARTIAL = _object("rejectedSpans", "errorMessage", rejectedSpans=_TEXT, errorMessage=_TEXT)
_STATUS = _object("code", "message", "error", code={"type": "integer"}, message=_TEXT, error=_TEXT)

REQUEST = {
    "description": "An ExportTraceServiceRequest. Only the fields that are read are listed.",
    "required": True,
    **_either_way(_object(resourceSpans=_list(_GROUP))),
}
REPLIES: dict[int | str, Schema] = {
    200: {"description": "An ExportTraceServiceResponse.", **_either_way(_object(partialSuccess=_PARTIAL))},
    "default": {"description": "A google.rpc.Status, encoded as the request was.", **_either_way(_STATUS)},
}
