"""How filers word a table's headers and natures, as templates from which to generate labelled text.

`{a|b|}` is one of a, b or nothing, and `<name>` is one of `PARTS[name]`.
"""

PARTS = {
    "shares": "{shares|shares|securities|ordinary shares|fully paid ordinary shares|units|stapled securities"
    "|stock|FPO}",
    "of": "{||| of <shares>| of <number> <shares>| of <shares> in <company>| of {a |}relevant interest{s"
    "|} in <shares>}",
    "market": "{on market|on-market|on mkt|off market|off-market|market|ASX|block|private|share|stock|security|net}",
    "where": "{||||| on market| on-market| off market| on {the |}ASX| on the market| for cash| by <holder>"
    "| at $<number>"
    "| {pursuant to|under} {a|the} {share sale|share purchase|sale and purchase|underwriting|block trade} agreement"
    "| - see Annexure {A|B}| on <date>| in the ordinary course of {business|trading}| on behalf of clients}",
    "offer": "{placement|share placement|rights issue|entitlement offer|{non-|}renounceable {rights|entitlement} "
    "{issue|offer}|share purchase plan|SPP|DRP|{dividend|div|distribution} re{-|}investment{ plan|}|IPO|prospectus"
    "|initial public offer{ing|}|bookbuild|capital raising|equity raising|shortfall|institutional offer|ANREO"
    "|retail offer|pro rata offer|bonus issue}",
    "by": "{under|pursuant to|as a result of|following|due to|through|via|from|in|on|upon|arising from|by way of}",
    "bid": "{takeover {offer|bid}|off-market {takeover |}bid|{the |}offer{s|}|bidder's statement dated <date>}",
    "dated": "{||| dated <date>| announced on <date>| (see Annexure {A|B})| as approved by shareholders on <date>}",
    "interest": "{relevant interest{s|}|holding{s|}|shareholding|<shares>|interest|position|voting power"
    "|{|the }number of <shares> {held|owned|controlled}{| by {<holder>|the investment manager}}}",
    "loan": "{securities lending {agreement|arrangement}|prime brokerage agreement|AMSLA|GMSLA|stock loan}",
    "law": "{section|s|paragraph|subsection} {608|608(1)|608(1)(a)|608(1)(b)|608(8)|608(1)(c)}"
    "{| of the Corporations Act{| 2001 (Cth)}}",
    "basis": "{||||Relevant interest {under|pursuant to} <law>{ being|, arising from| as} |Taken under <law> to have a "
    "relevant interest as |<holder> {is|has a relevant interest as} }",
    "power": "{power to {exercise|control the exercise of} a right to vote{| attached to the securities}"
    "|power to {dispose of|control the disposal of|sell} the <shares>|power to control voting and disposal}",
    "way": "{|off market |off-market |on market |in specie }{transfer|transfer|trade|block trade|transaction|crossing}",
    # What may stand before or after any nature, from a column beside it or as the filer's own label, and tells nothing.
    "label": "{relevant interest|relevant interest|{direct|indirect|beneficial|legal}{| interest| holding}|equity|cash"
    "|{cash |}equities|derivative|ordinary|ORD|FPO|client|principal|trade|nature|total|total|net|aggregate"
    "|various|other|change|voting|ASX|<word>|<holder>}",
    "count": "{number|no.|no|quantity|qty|volume|#}",
    "unit": "{||| ($)| (AUD)| (A$)| $| AUD| USD| (local)| (NZD)| USD $| <currency>| (<currency>)}",
    "currency": "{EUR|GBP|JPY|CHF|SGD|HKD|CAD|ZAR|NZD|USD}",
    "note": "{||| (4)| (5)| (6)| (7)| (9)}",
}

# A class is a `TradeKind`, and the way in which the holding moves where the words tell it.
CHANGES = {
    "buy+": (
        "{|<market> }{buy|buys|purchase|purchases|purchased|bought|acquisition|acquisitions|acquired}<of><where>",
        "{|<market> }{purchase|acquisition|buy|buying|acqn|acqd|acq|acquis|purch|aquisition|buy to cover|cover short}",
        "{B|BY|P|PC|PUR|BOT|BUY|Buy|Purchase|Bought|BL|ACQ|BUYL|BUYC}",
        "{<shares>|<number> <shares>} {purchased|acquired|bought|subscribed for|allotted|taken up}<where>",
        "{|participation in |participated in |subscription {in|under} |take up of |allocation {in|under} }{|the }"
        "<offer><dated>",
        "{issue|allotment|subscription|allocation|acquisition|purchase}<of> <by> {|a |the }<offer><dated>",
        "{|fully paid |new }<shares> {issued|allotted|received|acquired} <by> {|a |the }{<offer>|<bid>|scheme}<dated>",
        "{share issue|issue of <shares>|issue|allotment|subscription|new issue|application|<shares> issued}"
        "{||| to <holder>| to the holder| in lieu of {fees|interest|salary}| as consideration for <company>"
        "| under {the |}{employee|director} {share|fee|incentive} plan| to vendors}",
        "{underwriting|sub-underwriting|acceptance{s|}|take-up} of {|the }{<offer>|entitlement{s|}|rights}<dated>",
        "{<offer>|rights|entitlement} {entitlement|shares|allotment|taken up|acceptance|shares were issued|allocation}",
        "{acceptance{s|} of {|the holder's}|acceptances {received |}under} <bid><dated>",
        "{acquisition|increase|change}{| of| in} {relevant interest{s|}|<shares>} {in <shares> |}<by> acceptance{s|} "
        "{of|under} <bid><dated>",
        "{{takeover|bid|offer} acceptance{s|}|acceptances received}",
        "{{dividend|distribution|income}{|s} {reinvested|re-invested|reinvestment}|reinvestment of distribution{|s}}",
        "{bookbuild|{institutional |shortfall |}bookbuild{| allocation}|capital raising|IPO{| allocation}}",
        "{bonus|vendor|consideration|new} <shares>{| issued| received}",
        "<shares> {received|issued} as {|part }consideration for the {sale|acquisition} of <company>",
        "{placement|placement|rights issue|entitlement|share purchase|share acquisition|allotment|<offer>|<offer>}",
        "increase in <interest> {because <holder> bought <shares>|<by> {on-market |}{purchase{s|}|acquisition{s|}}}",
        "{purchase|acquisition} {and|&} dilution",
        "<way> {|- }{purchase|buy|acquisition|(purchase)|(buy)|(acquisition)|of <shares> purchased}",
        "{acquired|purchased|bought|acquisition|purchase}<of> {via|by|through|in an|by way of} <way>",
        "{issue|allotment}<of> {on|upon|following} {|the }{exercise|conversion|vesting} of {|<number> }"
        "{|unlisted |listed }{options|convertible notes|{performance |}rights}{|| {exercisable |}at $<number>{| each}}",
        "{issue|allotment}<of> {on|upon} conversion of {loan|debt|notes}",
        "{net|aggregate|various} {|on-market |on market }{purchases|acquisitions}",
        "{purchase|acquisition}<of> {from|sold by} <holder>",
        "{increase|change} {of|in} <interest> {as a result of|resulting from} {|the }{on-market purchases by <holder>"
        "|acceptances of <bid>}",
        "acquisition<of> resulting from acceptances of <bid> made by <holder>",
        "{cornerstone|strategic|further} {investment|placement|subscription}",
    ),
    "sell-": (
        "{|<market> }{sell|sells|sale|sales|sold|disposal|disposals|disposed|disposition}<of><where>",
        "{|<market> }{sale|disposal|sell|selling|disp|divestment|sell down|selldown|sell-down|short sale|sell short}",
        "{realised|realisation|liquidated|forced sale|margin call{| sale}}<of><where>",
        "{S|SL|SS|SAL|SLD|SELL|Sell|Sale|Sold|DISP|SELLL|SELLS}",
        "{<shares>|<number> <shares>} {sold|disposed of|bought back|redeemed|divested}<where>",
        "{|fully }underwritten {block |}{sale|sell-down|disposal}<of>",
        "{sale|disposal|sold|sell down}<of> <by> {|an underwritten |a |the }{block trade|bookbuild|placement|IPO}",
        "{sale|sold|selling|disposal|tender{ed|}}<of> {into|in|under|through} {|the }{|on-market |off-market }"
        "{|share }{buy-back|buyback|buy back|<bid>|scheme of arrangement}",
        "{participation in|acceptance of|accepted} {|the }{|off-market |selective }{|share }{buy-back|buyback}",
        "{sale|disposal}<of> {to <holder>|<by> accept{ing|ance of} <bid>|acquired <by> the <offer>|to the purchaser}",
        "{selective |share |}buy{-| |}back {and cancellation|of <shares> from {the holder|<holder>}}",
        "{redemption|redeemed|disposal - in specie transfer out}<of>",
        "{decrease|reduction} in <interest> <by> {on-market |}{sale{s|}|disposal{s|}}",
        "{sale|disposal} {and|&} dilution",
        "{net|aggregate|various} {|on-market |on market }{sales|disposals}",
        "<way> {|- }{sale|sell|disposal|(sale)|(sell)|(disposal)|of <shares> sold}",
        "{sold|disposed of|disposal|sale}<of> {via|by|through|in an|by way of} <way>",
        "{accepted|accepted|acceptance of|accepting} {|the }<bid> {by|from|made by} <company>",
        "{share|shares|stock|market|on market|off market} {sale|sales|disposal|disposals|sold}",
    ),
    "borrow+": (
        "{|stock |securities |share }{borrow|borrowed|borrowing|borrows}{|| increase| in| - new| - for stock borrows}"
        "{||, <holder>, see Appendix B}",
        "{increase in|new} {borrow|borrowed <shares>|stock borrowing}",
        "<shares> {borrowed|(borrowed} {under a <loan>|from <holder>}{|, see Annexure C}",
        "increase in <shares> {held subject to an obligation to return|borrowed} under a <loan>",
        "rehypothecation{| of client securities}",
    ),
    "lend+": (
        "{on-lend|on lend|securities lent (agent lender)|{securities|stock} lending{ -|} increase|loan increase}",
        "increase in <shares> {on loan|lent|held as agent lender}{| under a <loan>}",
    ),
    "lend": (
        "{|stock |securities |share }{loan|lend|lent|lending|loaned}{||| out| - for stock lend| to <holder>}",
        "<shares> {lent|loaned|on loan|lent out}{| to <holder>| under a <loan>}",
    ),
    "return-": (
        "{|stock |securities }{borrow|on-lend|loan|lending}{ | - |_}{return|returned|decrease|returns|close}"
        "{||, <holder>, see Appendix B}",
        "return of {borrowed <shares>{|| (agent lender)}|{lent|loaned} <shares> {(agent lender)|to <holder>}}",
        "{|stock |securities |shares |borrowed <shares> }{return|returned}",
        "decrease in <shares> {held subject to an obligation to return|borrowed|on loan|held as agent lender}"
        "{| under a <loan>}",
    ),
    "return": ("{|stock |loan }{recall|recalled}{| of lent <shares>}", "return of {|part of }{lent|loaned} <shares>"),
    "collateral+": (
        "collateral {received|in|receipt|increase|taken|transfer in}",
        "{receipt of|increase in|<shares> received as} collateral{|| received| held}",
    ),
    "collateral-": (
        "collateral {returned|out|return|decrease|released|pledged|delivered|transfer out|received - returned}",
        "{return of|decrease in|release of} collateral{|| received| held}",
    ),
    "collateral": ("{|stock |equity }collateral{|| transfer| movement| adjustment| substitution}",),
    "transfer+": (
        "{|in specie |in-specie |off market |portfolio |stock |custody }{transfer|tfr|xfer|transferred|transition}"
        "{ in| in|-in| inward{s|}| received}<of>",
        "{deposit|receipt|addition|inflow|inheritance|inherited|free receipt|receive free|received|deliver in}<of>",
        "{in specie {in|application|contribution|receipt}|new {client|mandate|account}|<shares> {received"
        "|transferred in}}",
    ),
    "transfer-": (
        "{|in specie |in-specie |off market |portfolio |stock |custody }{transfer|tfr|xfer|transferred|transition}"
        "{ out| out|-out| outward{s|}}<of>",
        "{withdrawal|outflow|free delivery|deliver free|delivered|donation|deliver out}<of>",
        "{gift|gifted|donated}<of> to {<holder>|<person>|{charity|children|employees|a foundation}}",
        "{|pro rata }{distributed|{|in specie |in-specie }distribution}<of> to {<company>|its|the} "
        "{members|beneficiaries|unitholders|shareholders}{|| <by> {|a }capital reduction}",
        "transfer out under a <loan>",
        "{out specie{| transfer}|in specie {out|redemption|distribution}|{loss|termination} of {client |}mandate"
        "|distribution in specie{| to {share|unit}holders}|<shares> {withdrawn|transferred out}|{account"
        "|mandate} {closed|terminated}}",
    ),
    "transfer": (
        "{|in specie |in-specie |off market |off-market |on market |internal |intra-group }{transfer|transfers}<of>",
        "{|off-market }transfer<of> {between {related |}{entities|funds|accounts}|from <holder> to <holder>"
        "|to <holder>}",
        "{{|all }<shares> transferred|transfer<of>} to {the acquirer|<holder>} <by> {|implementation of }the scheme",
        "{in specie|in-specie|change of {custodian|registered holder|trustee|nominee}|delivery<of>|gift}",
    ),
    "dilution": (
        "{dilution|diluted|holding diluted|dilution of {interest|holding|voting power|shareholding|<number>%}}"
        "{|| <by> {|the |a }{<offer>|issue of <number> <shares>|share issue{s|}|conversion of notes"
        "|exercise of options}"
        "{|| by the company| to {third|other} parties| by <company>}<dated>}",
        "{decrease|reduction|change} in {voting power|percentage{| holding}|% held} <by> "
        "{dilution|{|the }issue of {new |}<shares>{| by the company}|an increase in issued capital|a <offer>}",
        "{increase|change} in {|the |total }{issued {share |}capital|<shares> on issue|number of <shares> on issue}",
        "{company {placement|issue}|issue|placement} of <shares> to {other|third|unrelated} {parties|investors}",
        "{share issue|<offer>|loan conversion} {has increased the total issued capital|diluting the {% |}interest}",
        "{non-participation|did not participate} in {|the }<offer>",
        "decrease due to dilution",
    ),
    "other+": (
        "{exercise|conversion|vesting} of {|<number> |unlisted |listed }{options|performance rights|convertible notes"
        "|warrants|call options|preference shares|loan|debt}{|| {in|}to <shares>}<dated>",
        "{option{s|}|performance rights|notes|loan to shares|convertible note} {exercise|exercised|conversion|converted"
        "|vested|granted}{|| as {remuneration|equity compensation} <by> the plan}",
        "grant of {options|performance rights}",
        "{increase|increased|addition}{|| in <interest>| in <interest> <by> {<law>|an agreement with <holder>}}",
        "{became|becoming|become} {an |}associate{d|}{| of <holder>}",
        "{these persons control <holder>|<holder> is an associate}{ and|,} {so |}{its|their} interest "
        "{increased|saw an increase|has {also |}increased}",
        "{entry into|entered into} {a |}{voting|pre-bid acceptance|call option|voluntary escrow} {agreement|deed}",
    ),
    "other-": (
        "{decrease|decreased|reduction}{|| in <interest>| in <interest> <by> {<law>|an agreement with <holder>}}",
        "{ceased|ceasing|cessation} {to be {an associate|a subsidiary and associate|trustee|manager}"
        "|to have a relevant interest|of {association|relevant interest}}{| of <holder>}{| on <date>}",
        "{cancellation|lapse|forfeiture} of {<shares>|options|performance rights}",
        "{expiry|expiration|termination|release} {of|from} {|the }{voluntary |}{escrow|restriction} "
        "{agreement|deed|arrangements}{| between <company> and <holder>}",
        "{<shares>|options} {cancelled|lapsed|released from escrow|forfeited}",
        "{|{the |}{offer|bid} {closed|lapsed|withdrawn}{| with conditions unfulfilled}{;| and} }acceptances "
        "{are void|void|lapsed|withdrawn|rescinded}",
        "no longer {an associate|has a relevant interest}",
    ),
    "other": (
        "{|<market> }{purchase{s|} {and|&|/} sale{s|}|sale{s|} {and|&|/} purchase{s|}|buy{s|} {and|&|/} sell{s|}"
        "|acquisition{s|} {and|&|/} disposal{s|}|bought and sold}<of>",
        "<market>{|| trade| trades| transaction| transactions| cross| crossing| trading| dealings}",
        "{adjustment|correction|corporate action|consolidation|share split|reconstruction|conversion|swap|swap unwind"
        "|restructure|rebalance|various|voting|other|change|movement|net movement|net change|trade|buy-back"
        "|share buy back"
        "|equity swap|derivative|scheme of arrangement|merger|demerger|adjustment due to {duplication|an error}}",
        "{|relevant interest {arising |}under |deemed relevant interest under |pursuant to }<law>",
        "{in its capacity as investment manager|as for <holder>|held as {bare |}custodian|<power>}",
        "{see|refer to|as per|as set out in} {{annexure|appendix|note} {A|B|1}|the {deed|agreement}}",
        "{in accordance with|set out in|under} the {offer|terms|deed}",
        "<label>",
        "{schedule of|details of|list of|} {trades|transactions|dealings|changes}{| history| in relevant interests}",
        "{<holder>|<holder>|<company>|<person>|<word>|<word> <word>|<number>|<date>|<shares>|<number> <shares>}",
        "{<holder>|<company>|{New|North|South|Global|Growth|Balanced|Index} <word> {Fund|Trust|Portfolio|Account}}",
        "{<word> <market>|<market> <word>|on market|on-market|off market}",
        "{cash|nil|N/A|market price{s|}|ordinary|ORD|AUD|ASX|non-cash|per share|direct|indirect|yes|no|total|equity}",
    ),
}

# A class is an `InterestKind`, or `none` where the words do not tell.
INTERESTS = {
    "own": (
        "<basis>{|the }{registered |legal |beneficial |legal and beneficial |sole }{holder|owner}{|| of the <shares>}",
        "{direct|direct {holding|interest|ownership}|beneficial{| interest}|principal|holder|shareholder|owner|legal}",
        "<basis>registered holder and {beneficial owner|joint beneficiary|has the <power>}",
        "{purchases and sales of|holder of} <shares> {as|in its capacity as} {principal|proprietary trader}",
        "{on market purchase|placement|subscription|acquisition<of>}",
        "<basis>trustee {of|for} the <word> {family trust|superannuation fund|super fund}",
    ),
    "managed": (
        "<basis>{|in its capacity as }{investment manager|fund manager|responsible entity|investment adviser|manager}"
        "{|| {and|or|and/or} trustee| {of|for} {various |}{superannuation funds|clients|the <word> Fund}}",
        "<basis>{|having the }<power>{| and/or the <power>} {as|in its capacity as} "
        "{investment manager|responsible entity|manager}{| or trustee}",
        "{discretionary {management|mandates}|<holder> runs discretionary accounts for clients|funds under management}",
        "<basis><power> {under|pursuant to} {investment management agreements|client mandates}",
    ),
    "lending": (
        "<basis>{|the }holder of <shares> subject to an obligation to return under a <loan>",
        "{for |}{borrowed|lent|loaned} <shares>{|: <basis>the holder of <shares> under a <loan>}",
        "<basis>{<shares> on loan as |acting as |}{agent lender|borrower|lender with a right to recall}",
        "{rehypothecation of client <shares>|right of recall|right to borrow} under a <loan>",
    ),
    "collateral": (
        "<shares> {received|held|taken} as {collateral|security}{| due to securities lending| for a {margin |}loan}",
        "for {collateral|pledged|memo pledge} <shares>: <basis>the right, as lender, to dispose of <shares> "
        "{transferred|pledged} to secure a securities loan",
        "<basis>{mortgagee|chargee|pledgee|holder of a security interest|holder of collateral}",
    ),
    "custodian": (
        "<basis>{|held as |bare }{custodian|nominee|depositary|depository|bare trustee|sub-custodian}"
        "{|| only| for <holder>| for clients}",
        "{interest held under|<basis>depositary under} {a |the }deposit agreement{| for ADRs}",
        "no beneficial interest{ -|,} held as custodian",
    ),
    "associate": (
        "{indirect|indirect {interest|holding}|indirect - beneficial holder of <shares>|by association|associate}",
        "<basis>{|sole }{director|controller|director and {shareholder|secretary}|spouse|parent company|holding company"
        "|an associate|related body corporate} of {<holder>|<person>|the registered holder}",
        "{<holder>|<person>} {controls|is the spouse of|is a director of|has voting power above 20% in} <holder>",
        "{relevant interest |taken |deemed }under {section|s} 608(3){|(a)|(b)}{| of the Corporations Act}",
        "relevant interest under <law> being a relevant interest held through a body corporate {that it controls|"
        "(namely <holder>) in which its voting power is more than 20%}",
        "{director|related bodies corporate and associates|controlled entity|subsidiary|fund member|beneficiary}",
        "{son|daughter|wife|husband|spouse|family member|related party}{| of <person>}",
    ),
    "none": (
        "{|pursuant to |relevant interest under |under }<law>",
        "{|<basis>}<power>",
        "{<shares>|<holder>|<word>|<number>|see {note|annexure} 1|as above|N/A|trustee|voting|relevant interest}",
        "{interest arises pursuant to|relevant interest under} a {voluntary |}{restriction|escrow|voting} deed<dated>",
        "{acceptances of <bid>|{671AA|671AF|671AS}{|(1)}|equity swap|cash-settled derivative}",
    ),
}

# A class is the name of a `Role`. The forms' own headers are added to these.
HEADERS = {
    "DATE": (
        "{|trade |transaction |dealing |deal |effective |event |execution |tran |trans |acquisition |purchase |sale "
        "|contract |change |txn }{date|date|dates|date(s)|dt}{||| (dd/mm/yyyy)}",
        "date{|s} of {change{|s}|acquisition|transaction|trade|purchase|sale|disposal|dealing|event|issue|transfer}"
        "{||| / trans| or disposal}<note>",
        "{period|day|when|from|date from|from date|start date|date range|as at|traded|trade day|date {acquired|sold}}",
        "{first {trade|date|transaction}|executed|dealt|as of {date|dt}|{trade|execution} {time|date/time}}",
    ),
    "DATE_TO": ("{to|date to|to date|end date|period to|last {trade|date|transaction}}",),
    "SETTLED": ("{settlement|settle|settled|value|sett} date", "date {of settlement|settled}", "settlement"),
    "PERSON": (
        "who {holds|has} {|the }{|relevant }{interest|securities}",
        "{person|persons|entity|holder} {whose|who's} relevant interest{|s}{| changed| has changed}",
        "{holder{|s} of {|the }relevant interest{|s}|relevant interest holder|substantial holder"
        "|beneficial {owner|holder}}",
        "{|legal |group }{entity|fund|account|portfolio|port|client|company|holder|shareholder|person|party|owner}"
        "{|| name}",
        "name{|s}{|| of {holder|entity|fund|associate|company|person}| {and|&} {ACN|ABN|ACN/ARSN}{| (if applicable)}}",
        "{{|investment |fund }manager|associate{|s}|buyer|seller|purchaser|subsidiary|scheme|related body corporate}",
    ),
    "REGISTERED": (
        "registered {holder|holder|holders|owner|name|shareholder}{|| of {|the }{securities|shares}}",
        "{custodian|nominee|custodian name|registered {company|holder} {before|after} event|held {by|through}"
        "|holder of record}",
    ),
    "ENTITLED": ("{person|persons|entity} entitled{| to be {registered{| as holder| holder}|holder}}{| (8)}",),
    "NATURE": (
        "nature{|| of {|the }{change|changes|transaction|relevant interest{|s}|interest|dealing|trade|holding}}<note>",
        "{|transaction |trade |tran |trans |deal |order |txn |movement |change }{type|type|description|details}",
        "type of {transaction|change|trade|dealing|interest}",
        "{{tran|trans|transaction|txn} {code|cd}|A/D|+/-|in/out}",
        "{buy|purchase|bought|acquisition|B|P|acquired}{/| or | / }{sell|sale|sold|disposal|S|disposed}",
        "{action|side|activity|direction|event|reason{| for change}|transaction|trade|category|narrative|capacity"
        "|{statutory |}{basis|provision}{| (section)}|section|particulars}",
    ),
    "CLASS": (
        "{|share |security |asset }class{|| of {securities|security|shares}}<note>",
        "{security|product|share|stock|asset|instrument} type",
        "{type of {security|securities|shares}|instrument|security}",
    ),
    "QUANTITY": (
        "{class {(6) |}{and|&} |||}{number|number|no.|no} of {securities|shares|units|ordinary shares"
        "|financial products}"
        "{||| affected| held| traded}{|||| (ordinary{| shares})| (ORD)}",
        "class {and|&} {number|no.}{| (ord)}",
        "{shares|securities|units} {(votes)|/ votes|and votes}",
        "{number|no.|no|#|qty} {|of }{shares|securities|units|ords|FPO}",
        "{|trade |net |share |traded |transaction }{quantity|qty|volume|units|shares|number|nominal}",
        "{securities|securities affected|ordinary shares|common stock|movement|shares {traded|held}|share movement"
        "|change in {holding|shares}|sum of shares|number affected}",
        "{<count> |shares |units }{bought|acquired|purchased}{/| or | / }{sold|disposed|(sold)}",
        "{{increase|addition|in}{/| / | or }{(decrease)|decrease|(reduction)|(out)}|size|exec qty}",
    ),
    "BOUGHT": (
        "{|<count> |shares |units |number of shares |securities }{bought|purchased|acquired}",
        "{purchase|purchases|buy|buys|acquisitions|increase|additions}{|| <count>| shares| units}",
        "{shares|units|qty} in",
    ),
    "SOLD": (
        "{|<count> |shares |units |number of shares |securities }{sold|disposed|disposed of}",
        "{sale|sales|sell|sells|disposals|decrease|reductions}{|| <count>| shares| units}",
        "{|shares |units |qty }out",
    ),
    "VOTES": (
        "{|previous notice |present notice |current notice |previous |present }{person's|persons|persons'|number of|} "
        "votes<note>",
        "{person's |persons |}votes {affected|attached|held}",
        "{voting {rights|rts}|total votes}",
    ),
    "BALANCE": (
        "{|running |closing |opening |cumulative |new |resulting |share }{balance|holding|position}",
        "{{previous|current|present} {holding|position|balance}|pos|on loan|held in custody}",
        "{running|cumulative} {total|shares|quantity|units}",
        "{holding{|s}|shares held|shares|balance|number held|securities held} {after|before|prior to}"
        "{| change| trade| transaction}",
        "total {shares|holding|units|securities|shares held|number held|held}",
    ),
    "AMOUNT": (
        "{|net |gross |total |trade |transaction |settlement }{amount|amt}",
        "{total|net|gross|change|principal|debit|credit}",
    ),
    "CONSIDERATION": (
        "consideration{|| given{| in relation{| to{| change}}}| paid| received}<note><unit>",
        "{consideration<note> cash|cash|cash consideration|{total|net|gross} consideration}<unit>",
        "{|total |net |gross |trade |market |settlement |purchase |sales |purchases }{value|cost|proceeds}<unit>",
        "{{buy|sell|book|mkt} {value|val|cost}|notional|consid}<unit>",
        "{amount|total|net amount|settlement amount|debit|credit} {$|($)|AUD|(AUD)|paid|(A$)|<currency>|(<currency>)}",
        "{$|AUD|A$|USD $}",
        "{|consideration<note> }cash{| /} non{-| |}cash",
    ),
    "NON_CASH": ("{|consideration<note> }non{-| |}cash{|| consideration}",),
    "PRICE": (
        "{|average |avg |unit |share |trade |issue |gross |net |execution |purchase |sale }price<unit>",
        "{price|value|cost|consideration|amount|$|cents|average price} per {share|unit|security}<unit>",
        "{price|average price|price per share|consideration per share} {(cents)|in cents|(c)|(cps)}",
        "{VWAP|per share|avg px|px|unit cost|rate<unit>}",
    ),
    "CURRENCY": ("{|trade |settlement |local |price }{currency|ccy|curr|cur}",),
    "POWER": (
        "{|previous notice |present notice |current notice |previous |present }voting power{<note>| (%)| %}",
        "{%|percent|percentage|per cent|pct}{|| held| of {votes|class|issued capital|total}| holding| change"
        "| interest}",
    ),
    "ID": ("{ACN|ABN|ARSN|ARBN}{||/ARSN|/ABN| / ARBN}{|| (if applicable)}", "company {number|no.}"),
    "ASSOCIATION": ("{nature of {|the }association|association|relationship|reason for association}<note>",),
    "ADDRESS": ("{|registered |postal |business }{address|addresses}", "registered office"),
    "IGNORED": (
        "{expiry|vesting|maturity|grant|return|termination|expiration} date",
        "date of {grant|expiry|incorporation|return|agreement}",
        "{account|acct|trade|deal|ref|reference|transaction|order|item|contract|portfolio} {no|no.|number|id"
        "|note|code}",
        "{ref|reference|no.|#|item|ISIN|SEDOL|ticker|broker|market|exchange|counterparty|issuer|venue|comments|notes}",
        "{{number|no.|#} of {trades|transactions|deals}|HIN|SRN|{unlisted |}options{| (non-voting)}}",
        "{ASX |stock |security |fund |}code",
        "{brokerage|commission|GST|fees|{fx|exchange|interest} rate|{exercise|strike} price}",
        "{security|stock|issuer} {name|description}",
        "{{|total }{shares|securities|votes} on issue|issued {capital|shares}|{|relevant }agreement{s|| (if any)}"
        "|{country|place} of incorporation}",
    ),
    "UNKNOWN": (
        "{<word>|<word> <word>|<company>|<holder>|<person>|<number>|<date>|N/A|nil|not applicable}",
        "{and|of|the|in|a|for|as|by|on|or|under|with|affected|given|relevant|interest|changed|present|previous|notice}",
    ),
}
