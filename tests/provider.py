"""A provider on loopback, with OpenAI's Batch API, a prompt cache, reasoning counted apart, and its own bill."""

import asyncio
import json
from collections import defaultdict
from genericpath import commonprefix
from itertools import count

from aiohttp import web

from tests.loopback import Loopback, completion, error

PRICES = "input_price = 2\noutput_price = 8\ncached_input_price = 0.5\n"


class Provider(Loopback):
    def __init__(self, write, seconds=0):
        """`write` gives a request's text, or an error response."""
        super().__init__(self._live)
        self.write, self.seconds = write, seconds
        self.files, self.batches, self.billed, self.bill = {}, {}, [], 0.0
        self.prompt_tokens = self.cached_tokens = 0
        self.is_holding = False
        self.expires = lambda number: False  # counted over all lines so far
        self.most_requests = 50_000
        self.drops_creations = 0
        self.overrides = {}  # by handler's name: given the request, a response to send instead, or None
        self.uploads = []
        self._seen, self._ids, self._lines = defaultdict(list), count(1), count(1)

    def routes(self):
        def overridden(route):
            async def handle(request):
                instead = self.overrides.get(route.handler.__name__)
                response = await instead(request) if instead else None
                return await route.handler(request) if response is None else response

            return web.route(route.method, route.path, handle)

        of_batches = [
            web.post("/v1/files", self._upload),
            web.get("/v1/files", self._list),
            web.get("/v1/files/{id}/content", self._content),
            web.delete("/v1/files/{id}", self._delete),
            web.post("/v1/batches", self._create),
            web.get("/v1/batches", self._list),
            web.get("/v1/batches/{id}", self._retrieve),
            web.post("/v1/batches/{id}/cancel", self._cancel),
        ]
        return [*super().routes(), *map(overridden, of_batches)]

    def end(self, batch, status):
        """A cancelled batch has answered half of its requests."""
        lines = [json.loads(line) for line in self.files[batch["input_file_id"]][1].splitlines()]
        assert len({line["custom_id"] for line in lines}) == len(lines)
        assert {(line["method"], line["url"]) for line in lines} == {("POST", batch["endpoint"])}
        if len(lines) > self.most_requests:
            errors = {"data": [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}]}
            return batch.update(status="failed", errors=errors)
        results = defaultdict(list)
        for line in reversed(lines[: len(lines) // 2] if status == "cancelled" else lines):
            record = {"custom_id": line["custom_id"], "response": None, "error": None}
            if self.expires(next(self._lines)):
                status, record["error"] = (
                    "expired",
                    {"code": "batch_expired", "message": "The window expired."},
                )
            elif isinstance(reply := self._answer(line["body"], share=0.5), dict):
                self._remember(line["body"])
                record["response"] = {"status_code": 200, "body": reply}
            else:
                record["response"] = {"status_code": reply.status, "body": json.loads(reply.text)}
            is_answered = (record["response"] or {}).get("status_code") == 200
            results["output_file_id" if is_answered else "error_file_id"].append(json.dumps(record))
        files = {
            field: self._keep("results", "\n".join(records).encode()) for field, records in results.items()
        }
        return batch.update(status=status, **files)

    async def _live(self, body):
        reply = self._answer(body, share=1)
        await asyncio.sleep(self.seconds)
        self._remember(body)
        return reply

    def _remember(self, body):
        self._seen[prompt_of(body)[:200]].append(prompt_of(body))

    def _answer(self, body, share):
        if not isinstance(text := self.write(body), str):
            return text
        prompt, reply = prompt_of(body), completion(text)
        held = max((len(commonprefix([prompt, old])) for old in self._seen[prompt[:200]][-50:]), default=0)
        read, cached, written, thought = len(prompt) // 3, held // 3 // 16 * 16, len(text) // 3, 40
        reply["usage"] = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written + thought,
            "prompt_tokens_details": {"cached_tokens": cached},
        }
        self.bill += share * (2 * (read - cached) + 0.5 * cached + 8 * (written + thought)) / 1e6
        self.prompt_tokens, self.cached_tokens = self.prompt_tokens + read, self.cached_tokens + cached
        self.billed.append(json.dumps(body, sort_keys=True))
        return reply

    def _keep(self, name, content):
        self.files[file := f"file-{next(self._ids)}"] = name, content
        return file

    async def _list(self, request):
        files = [{"id": file, "filename": name} for file, (name, _) in self.files.items()]
        items = files if request.path.endswith("files") else list(self.batches.values())
        return web.json_response({"object": "list", "data": items, "has_more": False})

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        self.headers.append(request.headers)
        self.uploads.append(form)
        return web.json_response({"id": self._keep(form["file"].filename, form["file"].file.read())})

    async def _content(self, request):
        file = self.files.get(request.match_info["id"])
        return web.Response(body=file[1]) if file else error(404)

    async def _delete(self, request):
        return (
            web.json_response({"deleted": True})
            if self.files.pop(request.match_info["id"], 0)
            else error(404)
        )

    async def _create(self, request):
        batch = {**await request.json(), "id": f"batch-{next(self._ids)}", "status": "in_progress"}
        assert batch["completion_window"] == "24h"
        self.batches[batch["id"]] = batch
        self.drops_creations -= 1
        return error(502) if self.drops_creations >= 0 else web.json_response(batch)

    async def _retrieve(self, request):
        batch = self.batches[request.match_info["id"]]
        if batch["status"] == "in_progress" and not self.is_holding:
            self.end(batch, "completed")
        return web.json_response(batch)

    async def _cancel(self, request):
        self.end(batch := self.batches[request.match_info["id"]], "cancelled")
        return web.json_response(batch)


def prompt_of(body):
    return "".join(message["content"] for message in body["messages"])
