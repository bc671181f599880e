"""Masks the personal details and secrets that have a recognisable shape."""

import ipaddress
import re
from collections.abc import Callable
from functools import lru_cache

import phonenumbers

_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_KEY = re.compile(
    r"\b(?:sk-|[sr]k_(?:live|test)_|hf_|gh[opsur]_|github_pat_|glpat-|xox[abeprs]-|AIza|gsk_|xai-|npm_|pypi-)[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
)
_LABELLED_KEY = re.compile(
    r"""(?i)((?:api[_ -]?key|secret|token|bearer)["']?[\s:=]{1,4}["']?)(?=[\w./+-]*\d)[\w./+-]{20,}"""
)
_CARD = re.compile(r"(?<![\d.])(?:\d{4}[ -]?(?:\d{4}[ -]?\d{4}[ -]?\d{4}|\d{6}[ -]?\d{4,5})|\d{13,19})(?!\d)")
_IP = re.compile(
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)|(?<![\w:\[])[0-9A-Fa-f]{4}(?::[0-9A-Fa-f]{0,4}){2,7}(?![\w:])"
)
_DIGITS = re.compile(r"[+(]?\d[\d ().-]{6,}\d")
_AMERICAN_PHONE = re.compile(r"\(?\b\d{3}\)?[ .-]\d{3}[.-]\d{4}\b")  # by its shape, assigned or not
_LONG_WORD = re.compile(r"\S{19}")
_REGIONS = ("US", "GB", "DE", "FR")  # for numbers written without a country code


@lru_cache(maxsize=64)  # a battle's text appears in several columns
def mask(text: str) -> str:
    """The text with a word in brackets for each detail. The tests around the patterns only save time."""
    if "@" in text:
        text = _EMAIL.sub("[email]", text)
    if _LONG_WORD.search(text):
        text = _LABELLED_KEY.sub(r"\1[key]", _KEY.sub("[key]", text))
    has_digits = _DIGITS.search(text)
    if has_digits:
        text = _CARD.sub(_where(_is_card, "[card]"), text)
    if has_digits or ":" in text or "." in text:
        text = _IP.sub(_where(_is_address, "[ip]"), text)
    return _DIGITS.sub(_mask_phones, text) if has_digits else text


def _where(test: Callable[[str], bool], replacement: str) -> Callable[[re.Match[str]], str]:
    """Replaces only the matches that pass a test."""
    return lambda found: replacement if test(found[0]) else found[0]


def _is_card(text: str) -> bool:
    """Whether the last digit is the check digit of the others (Luhn 1960)."""
    digits = [int(digit) for digit in reversed(re.findall(r"\d", text))]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0


def _is_address(text: str) -> bool:
    try:
        return not ipaddress.ip_address(text).is_loopback
    except ValueError:
        return False


def _mask_phones(found: re.Match[str]) -> str:
    text = found[0]
    for region in _REGIONS:
        leniency = phonenumbers.Leniency.POSSIBLE if text.startswith("+") else phonenumbers.Leniency.VALID
        for number in reversed(list(phonenumbers.PhoneNumberMatcher(text, region, leniency))):
            text = f"{text[: number.start]}[phone]{text[number.end :]}"
    return _AMERICAN_PHONE.sub("[phone]", text)
