"""Gates that make a `ScriptedServer` refuse what each vendor is documented or reported to refuse, in its shapes.

A gate takes a request and its JSON body, which is None when models are listed. It returns a refusal, or None.
"""

from tests.support.scripted import Script


def openai_error(status, message, code=None, param=None, kind="invalid_request_error", **script):
    """Returns a script that fails with an error in OpenAI's shape."""
    error = {"message": message, "type": kind, "param": param, "code": code}
    return Script(status=status, error={"error": error}, **script)


def openai_reasoning(_, body):
    """Refuses the settings that OpenAI's reasoning models do not take."""
    if body is None:
        return None
    if "max_tokens" in body:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model."
        return openai_error(400, message, code="unsupported_parameter", param="max_tokens")
    if body.get("temperature", 1) != 1:
        message = f"Unsupported value: 'temperature' does not support {body['temperature']} with this model."
        return openai_error(400, message, code="unsupported_value", param="temperature")
    if "top_p" in body:
        message = "Unsupported parameter: 'top_p' is not supported with this model."
        return openai_error(400, message, code="unsupported_parameter", param="top_p")
    if body.get("reasoning_effort") == "none":
        message = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
        return openai_error(400, message, code="unsupported_value", param="reasoning_effort")
    return None


def anthropic(_, body):
    """Refuses to list models, and refuses `temperature` together with `top_p`."""
    if body is None:
        return openai_error(401, "Invalid bearer token", kind="authentication_error")
    if "temperature" in body and "top_p" in body:
        return openai_error(400, "`temperature` and `top_p` cannot both be specified for this model.")
    return None


def mistral(_, body):
    """Refuses the fields that Mistral does not know."""
    unknown = sorted({"stream_options", "max_completion_tokens"} & set(body or ()))
    if not unknown:
        return None
    detail = [{"type": "extra_forbidden", "loc": ["body", name]} for name in unknown]
    return Script(status=422, error={"object": "error", "message": {"detail": detail}})


def azure(request, body):
    """Requires `api-version` and an `api-key` header, and lists no models, as under /openai/deployments/NAME."""
    if body is None or "api-version" not in request.query:
        return Script(status=404, error={"error": {"code": "404", "message": "Resource not found"}})
    if request.headers.get("api-key") != "azure-key":
        return Script(status=401, error={"error": {"code": "401", "message": "Access denied"}})
    return None


def gemini_error(status, message, name, details=()):
    """Returns a script that fails in Gemini's shape, which is a list of one error."""
    error = {"code": status, "message": message, "status": name, "details": details}
    return Script(status=status, error=[{"error": error}])


def openrouter_error(status, message, **script):
    """Returns a script that fails in OpenRouter's shape, which repeats the status as the code."""
    return Script(status=status, error={"error": {"code": status, "message": message}}, **script)


def flagged_by_openrouter(prompt):
    """Returns a script that fails as OpenRouter's moderation does, quoting the prompt."""
    refusal = openrouter_error(403, 'This model requires moderation. Your input was flagged for "harassment".')
    refusal.error["error"]["metadata"] = {"reasons": ["harassment"], "flagged_input": prompt}
    return refusal
