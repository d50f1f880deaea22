"""Tell what an endpoint's error means. Servers agree on little, so this reads wording as well as status."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from walkaway.llm.calls import Reply
from walkaway.llm.completions import broke_off

FaultKind = Literal[
    "fatal",  # no call can succeed
    "refused",
    "too_long",
    "capped",  # the token cap was reached before any answer
    "rejected",  # this request is unacceptable as it stands
    "rate_limited",
    "passing",
    "interrupted",  # the worker that was sending it died
]

LONGEST_RETRY_AFTER = 600

_FATAL_STATUSES = {
    401: "did not accept the key; check api_key_env",
    402: "wants payment",
    403: "denies access to this model",
    404: "knows no such model or path; check model and base_url, which usually ends in /v1",
    405: "takes no chat requests at this path; check base_url",
    407: "is behind a proxy that wants credentials",
}
_STATUS_OF_CODE = {
    "invalid_api_key": 401,
    "authentication_error": 401,
    "model_not_found": 404,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "invalid_request_error": 400,
}
_OUT_OF_QUOTA = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance is too low|budget_exceeded|exceededbudget"
    r"|budget has been exceeded"
)
_CAPPED = re.compile(r"(max_(completion_|output_)?tokens|output limit)[^.]{0,40} (was|were|been) reached")
# Gemini's, which a gateway may pass on as JSON inside a string.
_RETRY_DELAY = re.compile(r'retryDelay\\*"\s*:\s*\\*"(\d+(?:\.\d+)?)s')
_FINISH_REASON = re.compile(r'"finish_reason"\s*:\s*"(\w{1,40})"')
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management policy|exists risk)|data_inspection_failed|flagged|prohibited_content"
)
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum (context|model|prompt) length"
    r"|(exceed|longer than|greater than|overflow)[^.]{0,60}context[ _](length|size|window|limit)"
    r"|context (length|size|window)[^.]{0,20}(exceeded|is only)|(prompt|input) is too long"
    r"|input token count[^.]{0,40}exceeds|`inputs` tokens \+ `max_new_tokens`"
)
FORMAT_WORDS = re.compile(r"response_format|json_schema|json_object|json mode|structured output")


@dataclass(eq=False, repr=False)
class Fault(Exception):
    """One failed try. `cause` is our own wording and completes "The endpoint ..."; `said` is the server's."""

    kind: FaultKind
    cause: str
    said: str = ""
    param: str = ""
    retry_after: float = 0
    status: int | None = None
    may_be_billed: bool = True  # the model may have worked on it

    def __post_init__(self) -> None:
        super().__init__(self.cause)  # else a traceback would show what the server said

    def describe(self, endpoint: str, context: str = "") -> str:
        return f"The endpoint for {endpoint} {self.cause}{context}."

    @property
    def may_pass(self) -> bool:
        return self.kind in ("passing", "rate_limited")

    def as_reply(self, notes: list[str]) -> Reply | None:
        """If it is the endpoint's lasting word on this request."""
        if self.kind == "refused" or self.kind == "too_long":
            return Reply(status=self.kind, notes=notes)
        return Reply(finish_reason="length", notes=notes) if self.kind == "capped" else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.kind, self.cause), vars(self)


def may_pass(error: BaseException) -> bool:
    return isinstance(error, Fault) and error.may_pass


def read_fault(status: int, text: str, headers: Mapping[str, str], sent: Iterable[str]) -> Fault:
    """Classify a response that holds no answer. `sent` is the text of the request's messages."""
    error = _error_object(text)
    cause_within = _upstream_error(error)
    parts = (part.get(key) for part in (error, cause_within) for key in ("type", "code", "message"))
    said = " ".join(map(str, filter(None, parts)))
    for message in sent:
        # A customer's words, echoed back, must not be taken for the server's.
        if len(message) > 20:
            said = said.replace(message, "...")
    label = f"HTTP {status}"
    may_be_billed = status < 300 or status in (502, 504)
    if 200 <= status < 300:
        status = _status_within(error)
    delay = _RETRY_DELAY.search(text)
    wait = _retry_after(headers) or (float(delay[1]) if delay else 0)
    kind, cause = _meaning(status, said.lower(), wait)
    if status == 200 and (reason := _FINISH_REASON.search(text)) and broke_off(reason[1]):
        cause += f", but a reply that ended with {reason[1]}"
    param = str(error.get("param") or cause_within.get("param") or "")
    return Fault(kind, f"{cause} ({label})", said, param, wait, status, may_be_billed)


def _meaning(status: int, said: str, wait: float) -> tuple[FaultKind, str]:
    if _OUT_OF_QUOTA.search(said):
        return "fatal", "says that the quota is used up"
    if status == 400 and _CAPPED.search(said):
        return "capped", "reached the token cap"
    if status in (200, 400, 403, 422, 451) and _FILTERED.search(said):
        return "refused", "filtered the request"
    if status in _FATAL_STATUSES:
        return "fatal", _FATAL_STATUSES[status]
    if 300 <= status < 400:
        return "fatal", "redirects elsewhere; set base_url to the final address"
    if status == 413 or (status != 429 and _TOO_LONG.search(said)):
        return "too_long", "found the prompt too long"
    if wait > LONGEST_RETRY_AFTER:
        return "fatal", f"asks for a wait of {wait / 60:.0f} minutes"
    if status == 429:
        return "rate_limited", "is limiting the rate of calls"
    if status in (500, 501) and FORMAT_WORDS.search(said):
        return "rejected", "rejected the response format"
    if 400 <= status < 500 and status not in (408, 409, 425, 499):
        return "rejected", "rejected the request"
    return "passing", "sent no chat completion" if status == 200 else "reported an error"


def _error_object(text: str) -> dict[str, Any]:
    try:
        error = json.loads(text)
    except ValueError:
        return {"message": text}
    with suppress(LookupError, TypeError):
        error = error["errors"]["data"]  # a batch that was refused
    if isinstance(error, list) and error:  # Gemini wraps its error in a list
        error = error[0]
    for key in ("error", "message", "detail"):
        if isinstance(error, dict) and error.get(key):
            if isinstance(error[key], dict | list):
                error = error[key]
            elif not error.get("message"):
                error = {**error, "message": error[key]}
    if isinstance(error, list):
        # FastAPI lists validation errors, each with an echo of the input, which is left out here.
        problems = [f"{item.get('loc')} {item.get('msg')}" for item in error if isinstance(item, dict)]
        return {"message": "; ".join(problems)}
    return error if isinstance(error, dict) else {"message": text}


def _upstream_error(error: Mapping[str, Any]) -> dict[str, Any]:
    """OpenRouter says only that a provider failed, and passes on what it said."""
    raw = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
    return _error_object(raw if isinstance(raw, str) else json.dumps(raw)) if raw else {}


def _status_within(error: Mapping[str, Any]) -> int:
    """Gateways send 200 before they hear from the model, and then put the real status in the body."""
    for code in (str(error.get(key)) for key in ("code", "status", "type")):
        if re.fullmatch(r"[45]\d\d", code):
            return int(code)
        if code in _STATUS_OF_CODE:
            return _STATUS_OF_CODE[code]
    return 200


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0
