"""Why a probe can be lost. The codes are stored; the sentences are for the report."""

ASKED_AGAIN = " The next run asks again."
LOST_REASONS: dict[str, str] = {
    "call_failed": f"The call failed at every try.{ASKED_AGAIN}",
    "refused": "The model or its content filter refused the request.",
    "too_long": "The conversation did not fit the model's context, even when shortened.",
    "empty": "The reply was empty, also when asked for again.",
    "reasoning_only": "The model sent reasoning but no answer. Raise max_tokens, or turn its reasoning off.",
    "cut_short": "The reply reached its length cap before its answer was whole, also with a higher cap.",
    "agent_voice": "The simulator spoke as the agent, also when asked again.",
    "notes_only": "The simulator wrote notes on its role but no customer turn, also when asked again.",
    "done_without_words": "The simulator sent only its done token, which is neither a turn nor a walk-away.",
    "no_tool_call": "The model was required to call a tool, and called none.",
    "nothing_fitted": "No other customer's labelled turn was there to fit on.",
    "erased": "The turn could repeat the words of a conversation that has since been erased.",
    "unreadable": "The perceiver's reply did not hold one clear JSON answer, also when asked again.",
    "unknown_label": "The perceiver answered with a label that is not on the list, also when asked again.",
    "classifier_call_failed": f"The perceiver's callable raised an exception.{ASKED_AGAIN}",
    "no_stage": "The perceiver's callable returned neither a stage nor a dict that holds one.",
    "unlisted_label": "The perceiver's callable returned a stage, emotion or blocker that is not on the list.",
}
