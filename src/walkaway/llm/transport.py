"""One HTTP exchange with a chat endpoint, with nothing taken from OPENAI_* variables."""

import asyncio
import json
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx2
import openai

from walkaway.core.addresses import is_loopback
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

    def __init__(self, base_url: str, key: str | None) -> None:
        self._key = key
        self._url = f"{base_url}/chat/completions"  # joining them at each call would add a tenth to its CPU
        self._headers: dict[str, str | openai.Omit] = {
            "Authorization": f"Bearer {key}" if key else openai.Omit()
        }
        self._client = _Client(
            base_url=base_url,
            api_key="unused",
            admin_api_key="",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(
                # The throttle is the limit; aiohttp reads 0 as none.
                limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),
                # A redirect, or a proxy for a local address, would send customers' words elsewhere.
                follow_redirects=False,
                trust_env=not is_loopback(urlsplit(base_url).hostname or ""),
            ),
        )

    async def post(self, body: dict[str, Any], notes: list[str], seconds: float) -> Reply:
        """Raises a Fault for anything but a chat completion."""
        try:
            async with asyncio.timeout(seconds):
                # The typed method lets malformed bodies through, so the body is read here instead.
                response = await self._client.post(
                    self._url,
                    cast_to=httpx2.Response,
                    content=json.dumps(body).encode(),
                    options={"headers": self._headers},
                )
        except openai.APIStatusError as error:
            response = error.response
        except TimeoutError:
            raise Fault("passing", f"did not finish a reply within {seconds:g} s") from None
        except (openai.APIError, httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            said = self._scrubbed(str(error.__cause__ or error))
            raise Fault("passing", "could not be reached or dropped the connection", said) from None

        sent = [message["content"] or "" for message in body["messages"]]
        if response.is_success and (reply := read_completion(response.text, sent, notes)):
            return reply
        fault = read_fault(response.status_code, response.text, response.headers, sent)
        fault.said = self._scrubbed(fault.said)
        raise fault

    async def close(self) -> None:
        await self._client.close()

    def _scrubbed(self, said: str) -> str:
        return (said.replace(self._key, "[key]") if self._key else said)[:_LONGEST_DETAIL]
