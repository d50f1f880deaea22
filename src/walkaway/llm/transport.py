"""HTTP exchanges with a chat endpoint, with nothing taken from OPENAI_* variables."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx2
import openai

from walkaway.core.addresses import is_loopback
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.calls import Reply
from walkaway.llm.completions import read_completion
from walkaway.llm.faults import Fault, read_fault

_CONNECT_SECONDS = 10
_LONGEST_DETAIL = 1000


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The base class adds the organisation, project and custom headers that it finds in the environment.
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "walkaway"}


class Transport:
    """Make it inside the event loop that will use it."""

    def __init__(self, settings: ModelSettings, secrets: Mapping[str, str]) -> None:
        base_url = str(settings.base_url)
        self._secrets = [value.rpartition(" ")[2] for value in secrets.values()]
        self._url = f"{base_url}/chat/completions"  # joining them at each call would add a tenth to its CPU
        self.headers: dict[str, str | openai.Omit] = {**(settings.headers or {}), **secrets}
        if "authorization" not in map(str.lower, self.headers):
            self.headers["Authorization"] = openai.Omit()
        is_local = is_loopback(urlsplit(base_url).hostname or "")
        self.client = _Client(
            base_url=base_url,
            api_key="unused",
            admin_api_key="",
            max_retries=0,
            default_query=settings.query,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(
                # The throttle is the limit; aiohttp reads 0 as none.
                limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),
                # A redirect, or a proxy for a local address, would send customers' words elsewhere.
                follow_redirects=False,
                trust_env=not is_local,
                verify=httpx2.create_ssl_context() if is_local and base_url.startswith("https") else True,
            ),
        )

    async def post(self, body: dict[str, Any], notes: list[str], seconds: float) -> Reply:
        """Raises a Fault for anything but a chat completion."""
        sent = texts_of(body)
        async with self.exchange(seconds, sent):
            # The typed method lets malformed bodies through, so the body is read here instead.
            response = await self.client.post(
                self._url,
                cast_to=httpx2.Response,
                content=json.dumps(body).encode(),
                options={"headers": self.headers},
            )
        if response.is_success and (reply := read_completion(response.text, sent, notes)):
            return reply
        raise self.fault(response.status_code, response.text, response.headers, sent)

    @asynccontextmanager
    async def exchange(self, seconds: float, sent: Sequence[str] = ()) -> AsyncIterator[None]:
        """Whatever goes wrong with the client in this block is raised as a Fault."""
        try:
            async with asyncio.timeout(seconds):
                yield
        except openai.APIStatusError as error:
            raise self.fault(error.status_code, error.response.text, error.response.headers, sent) from None
        except TimeoutError:
            raise Fault("passing", f"did not finish a reply within {seconds:g} s") from None
        except (openai.APIError, httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            said = self.scrubbed(str(error.__cause__ or error))
            raise Fault("passing", "could not be reached or dropped the connection", said) from None

    def fault(self, status: int, text: str, headers: Mapping[str, str], sent: Sequence[str]) -> Fault:
        fault = read_fault(status, text, headers, sent)
        fault.said = self.scrubbed(fault.said)
        return fault

    async def close(self) -> None:
        await self.client.close()

    def scrubbed(self, said: str) -> str:
        for secret in self._secrets:
            said = said.replace(secret, "[key]")
        return said[:_LONGEST_DETAIL]


def texts_of(body: Mapping[str, Any]) -> list[str]:
    return [message["content"] or "" for message in body["messages"]]
