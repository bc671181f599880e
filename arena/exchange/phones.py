"""Tells the phone numbers among runs of digits, with libphonenumber."""

import re

import phonenumbers
from phonenumbers import Leniency, PhoneNumberMatcher

PHONE = "[phone]"
_AMERICAN = re.compile(r"\(?\b\d{3}\)?[ .-]\d{3}[.-]\d{4}\b")  # by its shape, assigned or not
_REGIONS = {
    "US": re.compile(r"\d{10}|011|1*310\d{4}"),
    "GB": re.compile(r"(?:0|44)\d{7}|180020"),
    "DE": re.compile(r"\d"),
    "FR": re.compile(r"0\d{7}|33\d{9}"),
}
"""Where a number without a plus sign may be from, and how the digits of any that can be dialled there begin.

The patterns only save time: libphonenumber is slow to turn down the dates and decimals that answers are full of.
"""
_OPENING_GROUPS = 11  # hold at least as many digits as any of those patterns needs


def mask_phones(run: str) -> str:
    """A run of digits and punctuation, with each phone number in it masked."""
    openings = _openings(run)
    for region, opening in _REGIONS.items():
        if run.startswith("+"):
            run = _mask_dialled_in(region, run, Leniency.POSSIBLE)
        elif any(map(opening.match, openings)):
            run = _mask_dialled_in(region, run, Leniency.VALID)
    return _AMERICAN.sub(PHONE, run)


def is_chinese_mobile(text: str) -> bool:
    try:
        number = phonenumbers.parse(text, "CN")
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE


def _openings(run: str) -> list[str]:
    """The digits that follow each place where a number could begin."""
    groups = [phonenumbers.normalize_digits_only(group) for group in re.findall(r"\d+", run)]
    return ["".join(groups[start : start + _OPENING_GROUPS]) for start in range(len(groups))]


def _mask_dialled_in(region: str, run: str, leniency: int) -> str:
    for number in reversed(list(PhoneNumberMatcher(run, region, leniency))):
        run = run[: number.start] + PHONE + run[number.end :]
    return run
