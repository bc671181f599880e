"""Gates that make a `ScriptedServer` refuse what each vendor is documented or reported to refuse, in its shapes."""

from tests.support.scripted import Script


def openai_error(status, message, code=None, param=None, kind="invalid_request_error", **script):
    error = {"message": message, "type": kind, "param": param, "code": code}
    return Script(status=status, error={"error": error}, **script)


def openai_reasoning(_, body):
    if body is None:
        return None
    if "max_tokens" in body:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model."
        return openai_error(400, message, "unsupported_parameter", "max_tokens")
    if body.get("temperature", 1) != 1:
        message = f"Unsupported value: 'temperature' does not support {body['temperature']} with this model."
        return openai_error(400, message, "unsupported_value", "temperature")
    if "top_p" in body:
        message = "Unsupported parameter: 'top_p' is not supported with this model."
        return openai_error(400, message, "unsupported_parameter", "top_p")
    if body.get("reasoning_effort") == "none":
        message = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
        return openai_error(400, message, "unsupported_value", "reasoning_effort")
    return None


def anthropic(_, body):
    if body is None:
        return openai_error(401, "Invalid bearer token", kind="authentication_error")
    if "temperature" in body and "top_p" in body:
        return openai_error(400, "`temperature` and `top_p` cannot both be specified for this model.")
    return None


def mistral(_, body):
    unknown = sorted({"stream_options", "max_completion_tokens"} & set(body or ()))
    detail = [{"type": "extra_forbidden", "loc": ["body", name]} for name in unknown]
    return Script(status=422, error={"object": "error", "message": {"detail": detail}}) if unknown else None


def azure(request, body):
    """The classic API, under /openai/deployments/NAME, which lists no models there."""
    if body is None or "api-version" not in request.query:
        return Script(status=404, error={"error": {"code": "404", "message": "Resource not found"}})
    if request.headers.get("api-key") != "azure-key":
        return Script(status=401, error={"error": {"code": "401", "message": "Access denied"}})
    return None


def gemini_error(status, message, name, details=()):
    return Script(
        status=status, error=[{"error": {"code": status, "message": message, "status": name, "details": details}}]
    )


def openrouter_error(status, message, **script):
    return Script(status=status, error={"error": {"code": status, "message": message}}, **script)


def flagged_by_openrouter(prompt):
    refusal = openrouter_error(403, 'This model requires moderation. Your input was flagged for "harassment".')
    refusal.error["error"]["metadata"] = {"reasons": ["harassment"], "flagged_input": prompt}
    return refusal
