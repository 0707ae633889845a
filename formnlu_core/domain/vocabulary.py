"""The words that dates, names and share classes are commonly made of."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


MONTHS = _words("january february march april may june july august september october november december")
# A pattern for a month's name in lower case, whole or shortened.
MONTH = f"(?:febuary|sept(?:ember)?|{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)})"

# In lower case and without stops. A name ends at one of these, or at the last of several in a row.
LEGAL_FORMS = frozenset(
    _words("""
    limited ltd pty proprietary pte pvt inc incorporated llc llp lllp lp plc nl gmbh mbh kgaa bhd berhad sdn sarl
    sicav icav ulc p/l ltda oyj vcc
""")
)
# Legal forms that are also initials or words, as in "SA Water" and "AG Growth".
SHORT_FORMS = frozenset(_words("ag sa nv bv se ab as asa a/s spa sas sca kk kg na oy spc dac tbk"))
# A name can end at one of these, or go on: "Wattle Banking Corporation", "The Trust Company Limited".
BODIES = frozenset(_words("corporation corp company co partnership association trust fund"))
# One spelling for each word that has two.
IN_FULL = {
    "ltd": "limited",
    "proprietary": "pty",
    "corp": "corporation",
    "co": "company",
    "inc": "incorporated",
    "&": "and",
}

# The generator writes these, and OCR leans towards them.
TRADE_WORDS = _words("""
    Resources Mining Minerals Metals Gold Energy Oil Gas Petroleum Exploration Uranium Lithium Copper Nickel Iron Coal
    Mines Diamonds Industries Technologies Technology Systems Solutions Communications Media Health Healthcare Medical
    Pharmaceuticals Therapeutics Biotech Foods Wines Property Properties Infrastructure Engineering Logistics Retail
    Leisure Entertainment Group Holdings International Australia Australian Pacific Global National Corporation
    Developments Enterprises Consolidated Industrial Networks Software Power Water Transport Insurance Brands Products
""")
FINANCE_WORDS = _words("""
    Capital Investments Investment Management Asset Funds Fund Partners Securities Nominees Custodians Financial
    Services Bank Banking Equity Equities Advisers Advisors Investors Superannuation Super Trustees Trustee Ventures
    Wealth Private Value Growth Portfolio Managers Holdings Group International Global Family Finance Life Assurance
""")
PLACE_WORDS = _words("""
    Western Eastern Northern Southern North South East West Central First New United Australian Australasian Asia
    Queensland Tasmania Victoria Sydney Melbourne Perth Brisbane Adelaide Zealand London Singapore American European
    Golden Silver Red Blue Black White Green Great Grand Royal Mount River Lake Bay Hill Creek Valley Island Coast
    Harbour Park Rock Stone Star Cross Point Bridge Street Ocean Eagle Oak General Commonwealth State Colonial
""")
GIVEN_NAMES = _words("""
    John Peter David Michael Robert Paul Andrew James William Richard Mark Stephen Ian Anthony Christopher Geoffrey
    Graham Brian Alan Kenneth Gregory Philip Thomas Charles George Edward Timothy Simon Bruce Ross Neil Colin Gary
    Jonathan Matthew Daniel Nicholas Ronald Frank Kevin Wayne Susan Margaret Elizabeth Mary Anne Helen Jane Jennifer
    Patricia Catherine Karen Julie Wei Ming Li Raj
""")
LEGAL_WORDS = _words("Limited Ltd Pty Proprietary NL Inc LLC LP PLC Co Company Trust Corporation and of the for as")
CLASS_WORDS = _words("""
    Ordinary Ord Ords Shares Share Fully Paid Partly FPO Units Unit Stapled Securities Voting Common Stock Preference
    Options Convertible Notes Class Listed Unlisted CDI CDIs Total
""")
