"""The words that go with a value, by language. Commas part the entries, and case does not count."""

import re
from collections.abc import Mapping

Table = Mapping[str, str]

SCALES: Mapping[str, Mapping[int, str]] = {
    "en": {
        2: "hundred, hundreds",
        3: "thousand, thousands, thous, ths, k",
        5: "lakh, lakhs, lac, lacs, l",
        6: "million, millions, mn, mln, mill, m, mm",
        7: "crore, crores",
        9: "billion, billions, bn, bln, bil, b",
        12: "trillion, trillions, tn, trn",
    },
    "de": {3: "tsd, taus, tausenden, t", 6: "mio, mill", 9: "mrd, mia"},
    "fr": {3: "millier, milliers", 9: "mds, mrds"},
    "es": {3: "miles", 6: "mm", 9: "miles de millones"},
    "pt": {3: "milhar, milhares"},
    "it": {3: "migliaia"},
    "nl": {3: "duizenden", 6: "miljoenen"},
    "sv": {3: "tusental"},
    "da": {3: "tusinde, tusinder"},
    "fi": {3: "tuhansina", 6: "miljoonina"},
    "pl": {3: "tysiącach", 6: "milionach"},
    "cs": {3: "tisících", 6: "milionech"},
    "ru": {3: "тысячах", 6: "миллионах"},
    "id": {3: "ribuan", 6: "jutaan", 9: "milyar, miliaran"},
    "ja": {3: "千", 6: "百万", 7: "千万", 9: "十億"},
    "zh": {3: "千, 仟", 4: "萬", 6: "百万, 百萬", 7: "千万, 千萬", 8: "億"},
    "ko": {6: "백만", 7: "천만", 9: "십억"},
}
"""By power of ten. These add to the words in CLDR's compact number formats."""
CURRENCY_PREFIXES = {"T": 3, "k": 3, "K": 3, "t": 3, "M": 6, "m": 6, "Md": 9, "Mrd": 9, "Mio": 6}
"""Written in one word with a currency, as in `TEUR`, `k€` and `MSEK`. Here case counts."""
SCALED_CURRENCIES = (
    "€ $ £ kr Kč EUR USD GBP CHF SEK NOK DKK ISK PLN CZK HUF JPY CNY CAD AUD NZD HKD SGD BRL INR RUB ZAR"
)
UNSAFE_SCALES: Table = {"en": "mil, miles, mille, mila, bin"}
"""What is a scale in some languages, and means something else in this one."""
SCALES_LIKE_NAMES: Table = {"en": "bio, mia"}
UNITS_LIKE_SCALES: Table = {"en": "m, mm, t, l, mi, n, j, miles"}

MINOR_UNITS: Table = {
    "en": "¢, c, ct, cts, cent, cents, p, pence, penny, paise, paisa, sen",
    "de": "rappen, rp",
    "fr": "centime, centimes",
    "es": "céntimo, céntimos, centavo, centavos",
    "it": "centesimi",
    "sv": "öre",
    "da": "øre",
    "pl": "groszy",
    "ru": "коп, копеек",
}
"""Hundredths of a currency."""
CURRENCY_MARKS = {
    **{"INR PKR LKR NPR MUR": "Rs, RS, ₨", "CHF": "Fr, SFr, sFr", "SEK NOK DKK ISK": "Kr, KR"},
    **{"JPY": "円", "CNY": "RMB, 人民币", "CNY TWD": "元", "KRW": "원", "TRY": "TL", "RON": "lei"},
    **{"RUB": "руб", "UAH": "грн", "VND": "đ, VNĐ", "THB": "บาท", "IDR": "RP", "MYR": "Rm"},
    **{"AUD": "AU$", "CAD": "C$, CAN$", "SGD": "S$, SG$", "USD": "U$S, U.S.$", "KES": "KSh, KSH"},
}
"""Marks in common use that CLDR lacks, by the currencies that they may stand for. Here case counts."""
CODES_LIKE_WORDS: Table = {"en": "all, top, cup, sos, bob, gel, mop"}
"""Never read as currencies."""
MARKS_LIKE_WORDS: Table = {
    "en": "pen, try, php, ron, cop, mad, amd, bam, ang, rub, tl, rs, rp, kr",
    "ms": "bhd",
}
"""In capitals, they are currencies only with a figure and not at the end of a name: `ACME SDN BHD`."""

PERCENT: Table = {
    "en": "%, percent, per cent, pct, percentage",
    "de": "prozent",
    "fr": "pour cent",
    "es": "por ciento",
    "pt": "por cento",
    "it": "per cento",
    "nl": "procent",
}
MINUS: Table = {"en": "minus, negative", "fr": "moins", "es": "menos"}
DEBITS: Table = {"en": "dr, db, od, debit", "de": "soll", "fr": "débit"}
CREDITS: Table = {"en": "cr, credit", "de": "haben", "fr": "crédit"}
SHORT_DEBITS: Table = {"en": "D", "de": "S", "nl": "Af, AF, af"}
SHORT_CREDITS: Table = {"en": "C", "de": "H", "nl": "Bij, BIJ, bij"}
DIRECTIONS: Table = {"de": "./.", "ja": "△, ▲, ▽, ▼"}
MEASURES: Table = {
    "en": "kg, kgs, g, gr, gm, mg, t, lb, lbs, oz, l, lt, ltr, ml, cl, dl, gal, m, km, cm, mm, ft, sqm, sqft, "
    "kwh, mwh, kw, h, hr, hrs, min, mins, day, days, "
    "pc, pcs, ea, pk, pkt, unit, units, litre, litres, liter, liters, gallon, gallons",
    "de": "stk, std",
    "fr": "pce, pces",
    "es": "ud, uds",
    "it": "pz",
    "ru": "шт, кг, л",
}
MONTHS_LIKE_WORDS: Table = {
    "en": "set, out, led, pro, gen, mag, lip, lis, sie, des, ago, ara, kas, dub, sty, cze, gru, "
    "pri, stu, kol, tra, ene, dis, mac, mars, mart, tem, sec, noi, eki, sub, nis, vel"
}

BOUNDS_BEFORE: Table = {
    "en": "less than, more than, fewer than, greater than, at least, at most, under, over, above, below, up to, "
    "not, or, half, half of, between, exceeds, exceeding, excess of, loss, loss of, deficit, deficit of, "
    "credit, credit of, less, from, max, max., maximum, min., minimum",
    "de": "bis, bis zu, über, unter, ab, mindestens, höchstens, mehr als, weniger als, zwischen, oder, "
    "verlust, verlust von",
    "fr": "jusqu'à, plus de, moins de, au moins, à partir de, entre, ou, perte, perte de",
    "es": "hasta, más de, menos de, al menos, desde, pérdida, pérdida de",
    "pt": "até, mais de, prejuízo, prejuízo de",
    "it": "fino a, oltre, più di, meno di, almeno, perdita, perdita di",
    "nl": "meer dan, minder dan, vanaf, verlies, verlies van",
}
"""Before a figure, they make it a bound or turn its sign."""
BOUNDS_AFTER: Table = {
    "en": "or, and up, and over, and above, and a half, dozen, dozens, loss, deficit, overdrawn, in credit, bps, "
    "basis points, grand",
    "de": "oder, dutzend, verlust, guthaben",
    "fr": "ou, douzaines",
    "es": "o más, docenas",
    "zh": "以上, 以下, 多",
}
RANGES: Table = {
    "en": "to, through, thru, till, until",
    "de": "bis, bis zum",
    "fr": "à, au",
    "es": "a, al, hasta",
    "pt": "até",
    "nl": "tot, t/m, tot en met",
    "pl": "do",
    "ru": "до, по",
    "zh": "至, 到",
    "ja": "から",
}
ALTERNATIVES: Table = {"en": "and, or, &", "de": "und, oder", "fr": "et, ou", "es": "y, o", "it": "e"}
AFTER_AMOUNTS: Table = {
    "en": "per, each, ea, only, net, gross, total, due, paid, payable, incl, including, inclusive, inc, excl, "
    "excluding, ex, plus, vat, tax, gst, a, an, in, for, on, at, by, of, to, and, is, was, from, with, cash, "
    "monthly, annually, yearly, weekly, p.a, p.m, pcm",
    "de": "netto, brutto, inkl, zzgl, exkl, pro, je, für, monatlich, jährlich",
    "fr": "ht, ttc, par, pour, brut",
    "es": "iva, por, más, neto, bruto, m.n, mensuales",
    "nl": "btw",
    "ja": "税込, 税抜, 也",
    "zh": "整",
}
"""They may follow an amount of money without changing it."""

RELATIVE_DATES: Table = {
    "en": "after, before, following, prior to, week of",
    "de": "nach, nach dem, vor, vor dem",
    "fr": "après, après le, avant, avant le",
    "es": "después de, después del, antes de, antes del",
    "pt": "após, depois de",
    "it": "dopo, dopo il, prima del",
    "nl": "na, voor",
}
COUNTED_FROM: Table = {
    "en": "from, of, since",
    "de": "ab, ab dem",
    "fr": "compter du",
    "es": "desde, partir del",
}
"""After a count, they make a date the start of that count."""
ORDINALS: Table = {"en": "st, nd, rd, th", "fr": "er", "es": "o, °", "nl": "e, ste", "sv": ":e, :a"}
DATE_JOINERS: Table = {"en": "of, day of", "es": "de, del"}
MONTHS: Mapping[str, Mapping[str, int]] = {
    "en": {"sept": 9},
    "de": {"maerz": 3, "mrz": 3},
    "es": {"setiembre": 9},
}
"""Spellings that CLDR lacks."""
DATE_UNITS: Mapping[str, tuple[str, str, str]] = {"zh": ("年", "月", "日"), "ko": ("년", "월", "일")}
DATE_LEGENDS: Mapping[str, Table] = {
    "dmy": {"en": "dd/mm/yy", "de": "tt/mm/jj", "fr": "jj/mm/aa", "es": "dd/mm/aa", "it": "gg/mm/aa"},
    "mdy": {"en": "mm/dd/yy"},
}
"""How a form says in which order it wants a date."""

IN: Table = {"en": "in", "fr": "en", "pt": "em", "sv": "i", "pl": "w", "cs": "v", "ru": "в", "id": "dalam"}
OF: Table = {"en": "of", "fr": "de, d'", "it": "di"}
EXCEPT: Table = {
    "en": "except, excluding, unless, other than",
    "de": "außer, ausgenommen, sofern, soweit",
    "fr": "sauf, excepté, à l'exception",
    "es": "excepto, salvo",
    "pt": "exceto",
    "it": "eccetto, tranne",
    "nl": "behalve, tenzij",
}
ALL: Table = {
    "en": "all, unless",
    "de": "alle, sofern, soweit",
    "fr": "tous",
    "es": "todas, todos",
    "it": "tutti",
}
"""They make a note on units hold for the whole document."""
PER_SHARE: Table = {
    "en": "per share, per-share, per common share, per ordinary share, per diluted share, per basic share, "
    "per equity share, per unit, per ads, eps, dps, share price, stock price, exercise price",
    "de": "je aktie, pro aktie, je stückaktie, je stammaktie",
    "fr": "par action",
    "es": "por acción",
    "pt": "por ação",
    "it": "per azione",
    "nl": "per aandeel",
    "sv": "per aktie",
    "pl": "na akcję",
    "ja": "1株当たり",
    "zh": "每股",
}
RATES: Table = {
    "en": "per, price, par, average, rate, ratio, yield, multiple, times",
    "de": "je, pro, kurs, preis, quote, durchschnitt",
    "fr": "prix, taux, moyen",
    "es": "precio, tasa, promedio",
}
"""In a row's or a column's name, they leave open whether the table's scale holds there."""
RATIOS: Table = {
    "en": "margin, return, growth, roe, roa, roce, leverage, coverage, turnover, payout, share",
    "de": "marge, rendite, wachstum, anteil",
    "fr": "marge, croissance",
    "es": "margen, crecimiento",
}
"""The same, for a small figure without a currency."""
COUNTED: Table = {
    "en": "qty, quantity, volume, number, no, count, shares, options, units, employees, headcount, staff, "
    "people, fte, ftes, stores, sites, branches, offices, countries, customers, members, subscribers, "
    "days, weeks, page, note, index, phone, tel, zip",
    "de": "anzahl, zahl, stück, aktien, mitarbeiter, mitarbeitende, beschäftigte, seite, anhang",
    "fr": "nombre, actions, effectif, effectifs, salariés",
    "es": "número, acciones, empleados, plantilla",
    "pt": "ações, funcionários, empregados",
    "it": "numero, azioni, dipendenti",
    "nl": "aantal, aandelen, medewerkers",
    "sv": "antal, anställda",
    "ja": "従業員, 株式数",
    "zh": "人数",
}
"""The same, for a figure that is not known to be money."""
MONEY: Table = {
    "en": "revenue, revenues, sales, turnover, income, earnings, profit, loss, losses, ebit, ebitda, cost, costs, "
    "expense, expenses, tax, taxes, interest, assets, liabilities, equity, capital, debt, loans, cash, goodwill, "
    "inventory, inventories, receivable, receivables, payable, payables, depreciation, amortization, dividends, "
    "investments, research, margin, result, amount, balance",
    "de": "umsatz, umsatzerlöse, ergebnis, gewinn, verlust, jahresüberschuss, kosten, aufwand, steuern, "
    "eigenkapital, verbindlichkeiten, forderungen, bilanzsumme",
    "fr": "chiffre d'affaires, résultat, charges, produits, dettes, capitaux",
    "es": "ingresos, ventas, resultado, beneficio, gastos, activos, deuda",
}
"""In a row's name, they show that a figure in a table of money is money too."""
UNIT_LABELS: Table = {"en": "unit, units, currency", "de": "einheit", "fr": "unité", "es": "unidad"}
NOTE_FILLERS: Table = {
    "en": "data, amounts, amount, information, figures, share, shares, number, earnings, income, net, common, "
    "stock, value, values, otherwise, noted, stated, indicated, thousands, reflected",
    "de": "ergebnis, anders, angegeben, nicht",
}
"""In a note's exceptions, they name no row."""

YES_NO = {"en": {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}}
COUNTS: Table = {"en": "zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve"}
LARGER_COUNTS: Table = {
    "en": "thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, "
    "sixty, seventy, eighty, ninety, hundred, a"
}

COMMON: Table = {
    "en": "the, and, of, with, invoice, amount, due, income, revenue, payment, year, your, from, this",
    "de": "der, die, und, für, mit, von, rechnung, betrag, summe, gesamt, umsatz, bitte, mwst, ust, ihre",
    "fr": "le, les, et, du, pour, avec, facture, montant, tva, ttc, résultat, vous, au",
    "es": "el, los, las, y, factura, importe, fecha, ingresos, ventas, pago, año, con",
    "pt": "não, dos, uma, fatura, receita, pagamento, lucro, líquido, você, ao, vencimento, são",
    "it": "il, della, di, che, fattura, importo, totale, ricavi, utile, delle, scadenza",
    "nl": "het, een, van, voor, factuur, bedrag, totaal, btw, omzet, uw",
    "sv": "och, att, för, belopp, summa, intäkter, betala, från",
    "da": "og, af, beløb, betaling, omsætning, til",
    "nb": "og, av, beløp, betaling, inntekter, til, mva",
    "fi": "ja, lasku, yhteensä, alv, eräpäivä, liikevaihto",
    "pl": "się, oraz, kwota, razem, zapłaty, sprzedaży, przychody, wystawienia, zł",
    "cs": "částka, celkem, dph, úhradě, splatnosti, vystavení, tržby, kč",
    "hr": "račun, iznos, ukupno, pdv, plaćanja, oib",
    "hu": "és, számla, összeg, összesen, áfa, fizetendő",
    "ro": "și, pentru, factură, plată, valoare, venituri",
    "tr": "ve, için, tutar, toplam, kdv, tarihi",
    "ru": "и, на, счет, сумма, итого, ндс, выручка",
    "id": "dan, yang, untuk, jumlah, tanggal, pajak, pendapatan",
    "vi": "và, của, tổng, tiền, ngày, hóa",
}
"""Words by which a page's language is known."""


def entries(*tables: Table) -> set[str]:
    return {entry for table in tables for words in table.values() for entry in words.split(", ")}


def pattern(*tables: Table) -> str:
    """Matches any entry as whole words. Scripts without spaces have no word's edge."""
    edge = r"[^\W\d_\u2e80-\U0003ffff]"
    options = "|".join(map(re.escape, sorted(entries(*tables), key=lambda entry: (-len(entry), entry))))
    apart = rf"(?:(?<!{edge})|(?!{edge}))"
    return rf"(?i:{apart}(?:{options}){apart})"
