"""Which of a notice's dates a prompt asks for, where the form's own wording is not known."""

import re
from enum import Enum, auto

from formnlu_core.domain.forms import Key
from formnlu_core.domain.wording import squash
from formnlu_core.reading.kie.topics import Topic, topics_of

# The patterns are for lower case without spaces, since OCR loses them.
_EARLIER = re.compile(r"mostrecent|preceding")
_HANDED_OVER = re.compile(r"releas|announc|deliver|receiv|notified|notification|issued|publish")
_OF_THIS_NOTICE = re.compile(r"aware|learn|knew|prepared|today|report|settle|print")
_EVENT = re.compile(r"happen|tookplace|cross|arise|effect|(?:transaction|trade|position)date|^as(?:at|of)$")
_BARE = re.compile(r"(?:date|on)?(?:ifapplicable)?\d?")
# All that a prompt for the previous notice's own date may say. Any other word may make it another date.
_PREVIOUS_NOTICE = re.compile(
    r"previous|prior|last|earlier|mostrecent|preceding|notice|disclos(?:ure|ers?)|substantial|hold(?:ing|ers?)|dated?"
    r"|if(?:any|applicable)|made|signed|the|was|and|your|its|is|of|on|ddmmy+|\d"
)
_NOISE = 3  # letters


class OtherDate(Enum):
    THIS_NOTICE = auto()  # on which it was made, given or signed
    BARE = auto()  # just "Date"
    UNKNOWN = auto()


def date_asked(prompt: str) -> Key | OtherDate:
    topics, letters = topics_of(prompt), squash(prompt)
    is_given = Topic.GIVEN in topics or _HANDED_OVER.search(letters)
    if Topic.PREVIOUS in topics or _EARLIER.search(letters):
        if Topic.EVENT in topics or (is_given and "dated" in letters):
            return OtherDate.UNKNOWN
        is_plain = len(_PREVIOUS_NOTICE.sub("", letters)) <= _NOISE
        return Key.PREVIOUS_GIVEN_DATE if is_given else Key.PREVIOUS_NOTICE_DATE if is_plain else OtherDate.UNKNOWN
    if Topic.LODGEMENT in topics or is_given or _OF_THIS_NOTICE.search(letters):
        return OtherDate.THIS_NOTICE
    if Topic.EVENT in topics or _EVENT.search(letters):
        return Key.EVENT_DATE
    return OtherDate.BARE if letters and _BARE.fullmatch(letters) else OtherDate.UNKNOWN
