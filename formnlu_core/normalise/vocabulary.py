"""The words by which the end of an entity's name is told. All are lower case, without stops."""

from formnlu_core.domain.vocabulary import LEGAL_FORMS as LEGAL_FORMS
from formnlu_core.domain.vocabulary import SHORT_FORMS as SHORT_FORMS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A name can end at one of these, or go on: "Westpac Banking Corporation", "The Trust Company Limited".
BODIES = _words("corporation corp company co partnership association authority board")
CLOSING_WORDS = BODIES | _words("""
    group trust fund funds bank holdings holding investments management managers capital partners nominees advisers
    advisors securities foundation scheme plan reit society enterprises resources international super
    superannuation associates sons family entities ventures services
""")

# Words of trade. They tell a firm from a person, and on their own they name nobody.
TRADE_WORDS = CLOSING_WORDS | _words("""
    absolute acquisitions administration advisory agency agricultural airways allied alternative annuity asset assets
    assurance banking brands brokers broking building business casualty clearing coal commerce commercial commodities
    communications companies consolidated construction consulting consultants copper corporate counsel credit
    custodial custodian custodians custody development developments diversified electric emerging employees energy
    engineering entertainment equities equity estate ethical executors exploration finance financial financing fire
    first food foods futures gas general global gold government growth health healthcare hospitality hotel hotels
    income index industrial industries industry infrastructure institutional insurance investment investor investors
    iron land leisure life loan logistics manager marine markets master media medical mercantile metals minerals mines
    mining mortgage mutual national nickel no nominee office offshore oil operations opportunities opportunity
    pastoral pension pensions petroleum pharmaceuticals portfolio power private products professional properties
    property provident public real realty research resource retail retirement royal savings security shipping small
    solutions son special state steel stockbroking strategic strategies strategy systems technologies technology
    telecommunications trading transport trustee trustees unit united university utilities value water wealth
    wholesale wine
""")
PLACES = _words("""
    america american americas asia asian aust australasia australia australian bermuda britain british canada cayman
    china england europe european guernsey hk hong india ireland japan jersey kong luxembourg new northern nsw nz
    pacific qld queensland scotland shanghai singapore south southern switzerland tasmania uk us usa vic wa wales
    western zealand
""")

TITLES = _words("mr mrs ms miss dr sir dame lady prof professor messrs")
# No name ends in one of these, so a line that does is wrapped.
LINKING_WORDS = _words("of and & the for de du des la et van von der")
