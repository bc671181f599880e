"""Masks the personal details and secrets that have a recognisable shape."""

import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from arena.exchange.phones import PHONE, is_chinese_mobile, mask_phones

_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_KEY_PREFIXES = "sk-|[sr]k_(?:live|test)_|hf_|gh[opsur]_|github_pat_|glpat-|xox[abeprs]-|AIza|gsk_|xai-|npm_|pypi-"
# Chinese and Japanese put no space around a key or a number, so the `(?a:…)` parts take only ASCII for part of a word.
_KEY = re.compile(
    r"(?a:\b)(?:" + _KEY_PREFIXES + r")[\w-]{16,}"
    r"|(?a:\b(?:AKIA|ASIA)[A-Z0-9]{16}\b)|(?a:\b)eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
)
_LABELLED_KEY = re.compile(
    r"""(?i)((?:api[_ -]?key|secret|token|bearer)["']?[\s:=]{1,4}["']?)(?=[\w./+-]*\d)[\w./+-]{20,}"""
)
_CARD = re.compile(r"(?<![\d.])(?:\d{4}[ -]?(?:\d{4}[ -]?\d{4}[ -]?\d{4}|\d{6}[ -]?\d{4,5})|\d{13,19})(?!\d)")
_IP = re.compile(
    r"(?a:(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
    r"|(?<![\w:\[])[0-9A-Fa-f]{4}(?::[0-9A-Fa-f]{0,4}){2,7}(?![\w:]))"
)
_DIGITS = re.compile(r"[+(]?\d[\d ().-]{6,}\d")
_CHINESE_MOBILE = re.compile(r"(?<![\dA-Za-z])(?<!\d\.)(?:86[ -]?)?\d{3}(?:[ -]?\d{4}){2}(?![\dA-Za-z]|\.\d)")


@dataclass(frozen=True)
class Rule:
    """How one kind of detail is masked."""

    pattern: re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str]
    sign: str
    """A pattern for RE2 that is found in every text in which `pattern` is. It only saves time, since RE2 is many times
    faster than `re` but cannot look behind or ahead."""


def mask(texts: pa.Array) -> pa.Array:
    """The texts with a word in brackets for each detail."""
    is_suspect = pc.match_substring_regex(texts, "|".join(rule.sign for rule in RULES))
    suspects = texts.filter(is_suspect)
    for rule in RULES:
        suspects = _apply(rule, suspects)
    return pc.replace_with_mask(texts, is_suspect, suspects)


def _apply(rule: Rule, texts: pa.Array) -> pa.Array:
    has_sign = pc.match_substring_regex(texts, rule.sign)
    masked = [rule.pattern.sub(rule.replacement, text) for text in texts.filter(has_sign).to_pylist()]
    return pc.replace_with_mask(texts, has_sign, pa.array(masked, texts.type))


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


# For RE2, whose `\d`, `\s` and `\w` are ASCII alone. Unicode adds digits above U+FFFF, where it may lag behind Python.
_DIGIT = r"[\p{Nd}\x{10000}-\x{10FFFF}]"
_AFTER_LABEL = r"""["']?[\x00-\x20:=[:^ascii:]]{1,4}["']?[\w./+[:^ascii:]-]{20}"""
RULES = (
    Rule(_EMAIL, "[email]", sign=r"\S@\S+\.\S"),
    Rule(_KEY, "[key]", sign=rf"(?:{_KEY_PREFIXES})\S{{16}}|AKIA|ASIA|eyJ|PRIVATE KEY-"),
    Rule(_LABELLED_KEY, r"\1[key]", sign=rf"(?i:key|secret|token|bearer){_AFTER_LABEL}"),
    Rule(_CARD, _where(_is_card, "[card]"), sign=rf"{_DIGIT}(?:[ -]?{_DIGIT}){{12}}"),
    Rule(_IP, _where(_is_address, "[ip]"), sign=r"\d(?:\.\d{1,3}){3}|[[:xdigit:]]{4}:[[:xdigit:]]{0,4}:"),
    Rule(_DIGITS, lambda found: mask_phones(found[0]), sign=rf"{_DIGIT}(?:{_DIGIT}|[ ().-]){{6,}}{_DIGIT}"),
    Rule(_CHINESE_MOBILE, _where(is_chinese_mobile, PHONE), sign=rf"{_DIGIT}(?:[ -]?{_DIGIT}){{10}}"),
)
"""In the order in which they are applied."""

PLACEHOLDER = re.compile(r"\[(?:email|key|card|ip|phone)\]")
"""Finds what any of those leaves in place of a detail."""
