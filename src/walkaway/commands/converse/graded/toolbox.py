"""Python functions as tools. Each takes the state first, and may change it."""

import inspect
import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, PydanticUserError, ValidationError, create_model

from walkaway.conversations.loop import ToolCalls, Tools
from walkaway.core.errors import InputError
from walkaway.llm.function_model import import_callable

State = dict[str, Any]


class Toolbox:
    def __init__(self, paths: Sequence[str]) -> None:
        self._functions = {path.replace(":", ".").rpartition(".")[2]: import_callable(path) for path in paths}
        if len(self._functions) < len(paths):
            raise InputError(f"Two of these tools have the same name: {', '.join(paths)}.")
        self._arguments = {name: _arguments_of(name, function) for name, function in self._functions.items()}
        self.specifications = [
            {
                "type": "function",
                "function": {
                    "name": name,
                    "description": inspect.getdoc(function) or name,
                    "parameters": self._arguments[name].model_json_schema(),
                },
            }
            for name, function in self._functions.items()
        ]

    def acting_on(self, state: State) -> Tools:
        return Tools(self.specifications, partial(self.run, state=state))

    async def run(self, calls: ToolCalls, state: State) -> list[dict[str, Any]]:
        """The chat messages that record the calls and their results."""
        results = [
            {
                "role": "tool",
                "tool_call_id": call["id"],
                "content": await self._result(call["function"], state),
            }
            for call in calls
        ]
        return [{"role": "assistant", "content": "", "tool_calls": list(calls)}, *results]

    async def _result(self, call: Mapping[str, str], state: State) -> str:
        """A mistake goes back to the caller, who may mend it."""
        if call["name"] not in self._functions:
            return f"Error: there is no tool named {call['name']}."
        try:
            arguments = self._arguments[call["name"]].model_validate_json(call["arguments"])
            result = self._functions[call["name"]](state, **dict(arguments))
            result = await result if inspect.isawaitable(result) else result
        except ValidationError as error:
            return f"Error: {error.json(include_url=False, include_input=False, include_context=False)}"
        except Exception as error:
            return f"Error: {type(error).__name__}: {error}"
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)


def _arguments_of(name: str, function: Any) -> type[BaseModel]:
    try:
        _, *parameters = inspect.signature(function).parameters.values()
        hints = get_type_hints(function)
        fields: dict[str, Any] = {
            one.name: (hints.get(one.name, Any), ... if one.default is one.empty else one.default)
            for one in parameters
        }
        model: type[BaseModel] = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
        model.model_json_schema()
    except (TypeError, ValueError, NameError, PydanticUserError):
        raise InputError(
            f"The tool {name} must be a function of the state and of arguments that fit in JSON."
        ) from None
    return model
