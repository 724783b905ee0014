"""Replies as instruction-tuned models write them, and the answers that must come through unharmed."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docjury.runtime.answers.latex import without_latex
from docjury.runtime.answers.short_answer import is_wordy
from docjury.runtime.parsing import reasoned
from docjury.serving.protocol import Candidate, Token
from docjury.verify.abstention import abstains

TOTAL = "What is the total due?"
VENDOR = "Who is the vendor?"
ADDRESS = "What is the billing address?"
DATE = "When was the invoice issued?"
CHANGE = "What was the change in net income from 2023 to 2024?"
TERMS = "What are the payment terms?"
PAID = "Is the invoice paid?"
REGIONS = "Which regions are listed?"
FAX = "What is the vendor's fax number?"


def read(reply, question):
    return reasoned(Candidate(reply), question=question)


DRESSED = {
    TOTAL: {
        "$980.00": [
            "__Answer:__ $980.00",
            "***Answer:*** `$980.00`",
            "> **Answer:** $980.00",
            "## ✅ Final Answer\n\n$980.00\n\nLet me know if you need more.",
            "**Final answer**: $\\$980.00$",
            "$$\n\\boxed{\\$980.00}\n$$",
            "So we get \\(\\boxed{\\text{\\$980.00}}\\).",
            "The answer is found in the last row.\n\n$\\boxed{\\$980.00}$",
            "Answer: <b>$980.00</b></s>",
            "<reasoning>Last row.</reasoning>\n<answer>\n$980.00\n</answer>",
            '{"reasoning": "The tax is $80.00.", "final_answer": "$980.00"}',
            'Here it is:\n```json\n{\n  "total_due": "$980.00"\n}\n```',
            "Answer — $980.00",
            "Here is my final answer: $980.00<end_of_turn>",
            "Answer: “$980.00”",
            "Answer: $980.00. This is printed beside the label.",
            "Answer: $980.00 — this is the figure in the last row",
            "Answer: $980.00 including VAT",
            "Answer: $980.00 (see page 2)",
            "Answer: $980.00 (subtotal $900.00 plus tax $80.00)",
            "Answer: $980.00\nExplanation: last row",
            "Answer: $980.00\n(The subtotal is $900.00.)",
            "Answer:\n- $980.00",
            "$980.00\n\nThe figure is printed at the bottom right.",
            "Answer: $900.00\nWait, that leaves out tax. The correct answer is $980.00.",
            "The total amount due on this invoice is $980.00, which includes tax.",
            "According to the document, the total payable comes to $980.00.",
            "The total due is:\n\n**$980.00**",
            "The subtotal is $900.00. The tax is $80.00. The total due is $980.00.",
            "The total due is $980.00. It is made up of two lines.",
            "Looking at the last row, I can see **$980.00** printed beside the label.",
            "The invoice shows a total of $980.00.",
            "$980.00 is the total due.",
            "**Total due:** $980.00",
            "The subtotal is $900.00 and the total due is $980.00.",
            "The total due on invoice HS-2041, including 10% tax, is $980.00.",
            "The total due is **$980.00**, payable by 14 April 2026.",
            "I looked at the last row.\n\n**$980.00**",
            "Looking at the invoice:\n- Subtotal: $900.00\n- Tax: $80.00\n- Total due: $980.00",
            "1. Subtotal: 900\n2. Tax: 80\n3. $900.00 + $80.00 = $980.00",
            "Answer: $980.00 (no discount applied)",
            "Answer: $980.00; this includes tax",
            "Answer: [$980.00] ✅",
            "Answer: $980.00\n---\nConfidence: high",
            "【答案】＄９８０．００",
            '{"answer": {"value": "$980.00", "page": 1}}',
            "{'answer': '$980.00'}",
            "It's $980.00.",
            "Total due $980.00",
            'answer: "$980.00"\npage: 1',
            "The total due is $980.00, payable by 14 April 2026.",
            "Sure! The total due is **$980.00**.",
            "总金额为$980.00。",
            "**答案：**$980.00（含税）",
        ],
        "1.245,50 €": ["Antwort: 1.245,50 € (inkl. MwSt.)"],
        "1 245,50 €": ["Réponse : 1 245,50 €"],
        "980.50": ['{"answer": 980.50}'],
    },
    "Wie hoch ist der Gesamtbetrag?": {"1.245,50 €": ["Der Gesamtbetrag beträgt 1.245,50 €."]},
    VENDOR: {
        "Acme (UK) Ltd": [
            "The vendor is Acme (UK) Ltd.",
            "Answer: Acme (UK) Ltd (as shown in the header)",
            "Answer: Acme (UK) Ltd, as printed at the top.",
            "Answer: Acme (UK) Ltd\nThis name is printed in the header.",
            "Acme (UK) Ltd is the vendor.",
            "Vendor: Acme (UK) Ltd",
            "\\boxed{\\text{Acme (UK) Ltd}}",
            "The invoice was issued by **Acme (UK) Ltd**.",
        ],
        "Acme Inc.": [
            "Answer: Acme Inc.",
            "Answer: Acme Inc. It is named at the top.",
            "**Acme Inc.** (top left)",
        ],
        "Bank of the West": ['The name of the vendor is "Bank of the West".'],
        "The Home Depot": ["The vendor on this invoice is The Home Depot."],
    },
    ADDRESS: {
        "12 Mill Lane\nLeeds LS1 4AB": [
            "Answer: 12 Mill Lane\nLeeds LS1 4AB\nIt is printed under the name.",
            "The billing address is 12 Mill Lane\nLeeds LS1 4AB",
            "The billing address is:\n12 Mill Lane\nLeeds LS1 4AB",
            "**Answer:**  \n12 Mill Lane  \nLeeds LS1 4AB",
        ],
        "12 Mill Lane, Leeds": ["The billing address is 12 Mill Lane, Leeds."],
    },
    DATE: {
        "14 March 2026": ["The invoice was issued on 14 March 2026.", "Answer: 14 March 2026 (invoice date)"],
        "March 14, 2026": ["The invoice date is **March 14, 2026**."],
    },
    CHANGE: {
        "-1,200": ["Answer - -1,200", "Answer -1,200", "Answer: $-1,200$", "Answer: 300 - 1,500 = -1,200"],
        "(1,200)": ["The change in net income was (1,200).", "Answer: **(1,200)**"],
        "$1,200 million": [
            "Net income rose by $1,200 million from 2023 to 2024.",
            "Answer: $1,200 (in millions)",
            "Net income rose by **$1,200** million, from $300 million to $1,500 million.",
            "Net income was 300 in 2023 and 1,500 in 2024.\nSo the change in net income is $1,200 million.",
            "The change is $\\boxed{\\$1,200}$ million.",
        ],
        "4.5%": ["Answer: ≈ 4.5%", "Answer: about 4.5% (rounded to one decimal)", "\\boxed{4.5\\%}"],
    },
    TERMS: {"net 30 days": ["The payment terms are net 30 days."]},
    "How many items are on the invoice?": {"3": ["There are 3 items on the invoice.", "Answer: 3 (three)"]},
    "How much does the parcel weigh?": {"12 kg": ["The parcel weighs 12 kg."]},
    PAID: {
        "Yes": ["Yes, it is stamped PAID.", "Answer: **Yes** (it is stamped)", '{"answer": true}'],
        "Nee": ["Nee, er staat geen betaling op de factuur."],
        "No": ["No. The balance is $5.", "No, the document does not mention a payment."],
    },
    REGIONS: {
        "Asia, Europe": [
            "The regions listed are:\n\n* Asia\n* Europe\n\nBoth are in the first column.",
            '{"answer": ["Asia", "Europe"]}',
            "Answer: ['Asia', 'Europe']",
            "Answer:\n1) Asia\n2) Europe\nThese are in the first column.",
            "The regions listed are **Asia** and **Europe**.",
        ],
        "Korea, Republic of; Rest of the World": ["Answer:\n- Korea, Republic of\n- Rest of\n  the World"],
    },
}
UNHARMED = {
    TOTAL: [
        *("(1,200)", "$(1,200)", "$5 to $7", "$5-$7", "5$ or 7$", "<5", "> 5", "up to $500", "$5 (credit)"),
        *("$500 per month", "$5 (EUR 4.60)", "$5 CR", "1,200 (loss)", "$5 - $7", "12 (twelve) months"),
        "The total due is not $980.00",
        "The lines come to $900.00, which makes $980.00 with tax",
        "The subtotal is $900.00. That makes $980.00 with tax",
        "The total due is more than $980.00",
        "The total due is $980.00 or $900.00",
        "The total is not stated, but the lines add up to $980.00",
        "$900.00\nHowever, a later page corrects it to $980.00",
    ],
    CHANGE: [
        "Net income decreased by 5%",
        "Net income in 2024 was 1,500. That is 1,200 more than in 2023",
        "5% (decrease)",
        "The change was a loss of $1,200",
        "2023: 5\n2024: 7",
    ],
    VENDOR: [
        *("Acme (UK) Ltd", "Acme (UK)", "Johnson and Johnson", "Toys 'R' Us", "E*TRADE", "Answer Financial"),
        *(
            "Smith, Jones & Co",
            "A.B.C.",
            "Unknown Pleasures Ltd",
            "Life is Good",
            "Unknown, John",
            "It's a Wrap",
            "N. Okafor and sons trading as builders merchants",
        ),
        *(
            "Made in the Image Ltd",
            "Acme Ltd (in liquidation)",
            "Dr. A. The Younger",
            "None Such Records",
            "Acme - North Division",
            "北京（中国）有限公司",
        ),
    ],
    ADDRESS: [
        "The Old Rectory\nThe Green\nLeeds",
        "Flat 2 (rear)\n12 Mill Lane,\nLeeds",
        "No. 12 Mill Lane",
        "Flat 2 (top floor)",
        "12, rue de la grande armée",
        "Unit 5\nc/o the site office\nLeeds",
        "12\nRue de la Paix",
        "<ap@example.com>",
        "first_name_last@example.com",
        "\\\\files\\new\\times.pdf",
    ],
    FAX: [
        "****1234",
        "***-**-1234",
        "**** **** 1234",
        "(212) 555-0100",
        "#7219",
        "# 12",
        "2*3*4",
        "12**34**56",
    ],
    DATE: ["14. März 2026", "1. Januar 2026", "11:14 a.m. to 11:39 a.m.", "14 March 2026 - 20 March 2026"],
    TERMS: [
        "Payment is due within 30 days",
        "Net 30 (2% discount if paid in 10 days)",
        "Payment is due in 30 days.\nThe late fee is 2%",
        "Net 30\nLate payments incur a fee of 2%",
        "Tax is not included",
        "There is no late fee",
        "The invoice does not include tax",
        "Monthly, based on usage",
    ],
    "Why was the claim refused?": [
        "The deductible is $500",
        "The claim was refused because the deductible is $500",
        "The policy had lapsed. It was not renewed",
    ],
    "What is the title of the statement?": ["Statement of Cash Flows", "The Future is Now", "About 5 Things"],
    "What is on from 2:00 to 5:00?": ["2:00 to 5:00"],
    "Is the total due under 1,000 dollars?": [
        "The total due is $1,245.50, which is not under 1,000 dollars",
        "The total due is $1,245.50",
    ],
    "Is the total due $500?": ["The total due is $980.00"],
    "Why is the total due so high?": ["The total due is $980.00 because shipping is added"],
    "Summarise the lease.": ["Summary\nThe flat is let for a year"],
    "Can you tell me the status?": ["No, not yet shipped"],
    "What was the verdict?": ["Not found guilty", "No"],
}


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        (q, reply, answer)
        for q, answers in DRESSED.items()
        for answer, replies in answers.items()
        for reply in replies
    ],
)
def test_a_dressed_answer_comes_out_clean(question, reply, answer):
    assert read(reply, question).answer == answer


@pytest.mark.parametrize(("question", "answer"), [(q, a) for q, answers in UNHARMED.items() for a in answers])
def test_an_answer_keeps_all_that_belongs_to_it(question, answer):
    assert [read(reply, question).answer for reply in (answer, f"Answer: {answer}")] == [answer, answer]
    assert not abstains(answer)


@pytest.mark.parametrize(
    "reply",
    [
        '{"answer": null}',
        "\\boxed{\\text{not found}}",
        "Answer: *Not specified*",
        "Answer: N/A (no fax number is printed)",
        "Answer: None\nThe header only gives a phone number, 555-0100.",
        "The vendor's fax number is **not provided** in the document.",
        "The header gives an address and a phone. The vendor's fax number is not mentioned.",
        "The document does not mention a fax number. The phone number is 555-0100.",
        "I'm sorry, but I can't find a fax number on this page.",
        "The fax number is unknown.",
    ],
)
def test_a_dressed_abstention_is_one(reply):
    assert abstains(read(reply, FAX).answer)


@pytest.mark.parametrize(
    ("working", "expression"),
    [
        ("$\\dfrac{900 - 750}{750} \\times 100\\% = 20\\%$", "(900 - 750)/750 × 100%"),
        ("\\[ \\left( \\frac{150}{750} \\right) \\cdot 100 = 20\\% \\]", "(150/750) × 100"),
        ("\\begin{align*}\n\\text{Rise} &= 1{,}900 - 750 \\\\\n&= 1{,}150\n\\end{align*}", "1,900 - 750"),
        ("Subtotal $900.00 + Tax $80.00 = **$980.00**", "$900.00 + $80.00"),
        ("$900 (FY 2024 sales) − $750 (FY 2023 sales) = $150", "$900 − $750"),
        ("3 boxes × $4.50 each = $13.50", "3 × $4.50"),
        ("$9.5B - $7.5B = $2.0B", "$9.5 - $7.5"),
        ("900 minus 750 equals 150.", "900 - 750"),
        ("900 USD + 80 USD = 980 USD", "900 + 80"),
        ("Mean = (4 + 8) / 2\n     = 12 / 2\n     = 6", "(4 + 8) / 2"),
        ("Answer: $980 ($900 + $80)", "$900 + $80"),
        ("900 - (750 - 50) = 200", "900 - (750 - 50)"),
        ("160,00 € + 50,5 € = 210,50 €", "160.00 + 50.5"),
        ("1 440,00 - 400,00 = 1 040,00", "1440.00 - 400.00"),
        ("42,58 × 1,789 + 1.000 ≈ 1.076,18", "42.58 × 1.789 + 1000"),
        ("900 + (750) = 1,650", "900 + (750)"),
    ],
)
def test_dressed_arithmetic_is_recognised(working, expression):
    reply = working if "Answer" in working else f"{working}\nAnswer: 1"
    assert expression in [item["expression"] for item in read(reply, TOTAL).calculations()]


@pytest.mark.parametrize(
    "working", ["900 (2024) - 750 (2023) = 160", "9 billion - 7 million = 2 billion", "\\frac{1}{4} = 0.35"]
)
def test_wrong_arithmetic_is_not_confirmed(working):
    assert read(f"{working}\nAnswer: 1", TOTAL).calculations() == []


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("The total due is **|$98|0|**.", TOTAL),
        ("Answer: |98|0|\nThe row prints 980 beside the label.", TOTAL),
        ("\\boxed{\\$|1|{,}|980|}", TOTAL),
        ('{"answer": "|98|0|"}', TOTAL),
        ("**Answer:**\n- |Asia|\n- |Europe|", REGIONS),
    ],
)
def test_sureness_is_that_of_the_value_alone(reply, question):
    pieces = reply.split("|")
    chances = iter([0.9, 0.4])
    tokens = [
        Token(piece, math.log(next(chances) if re.fullmatch(r"\$?\w+", piece) else 0.01))
        for piece in pieces
        if piece
    ]
    found = reasoned(Candidate("".join(pieces), tokens=tokens), question=question)
    assert (found.probability, found.weakest) == (0.6, 0.4)


def test_only_a_sentence_that_tells_of_a_value_is_wordy():
    assert is_wordy("The lines come to $900.00, which makes $980.00 with tax", TOTAL)
    assert is_wordy("The amount payable comes to $980.00", TOTAL)
    assert is_wordy("The invoice was sent by Acme on behalf of its parent", VENDOR)
    assert not is_wordy("Payment is due within 30 days", TERMS)
    assert not is_wordy("The document does not state the total", TOTAL)
    assert not is_wordy("The policy had lapsed in the spring", "Why was the claim refused?")


PIECES = [
    "Answer:",
    "**",
    "*",
    "$",
    "\\boxed{",
    "}",
    "{",
    '"',
    "\n",
    " ",
    "(",
    ")",
    "- ",
    "1. ",
    "5",
    "=",
    " is ",
]


@given(
    st.lists(st.sampled_from([*PIECES, "The total", ".", ":", "。", "<answer>", "not found"]), max_size=14)
)
def test_no_reply_gains_a_digit_or_raises(pieces):
    reply = "".join(pieces)
    found = read(reply, TOTAL)
    found.calculations()
    assert found.answer.count("5") <= reply.count("5")


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (r"\textbf{R\&D} and \text{P&L}", "R&D and P&L"),
        (r"\left( 3 \right) \div 2 \approx 15\%", "( 3 ) ÷ 2 ≈ 15%"),
        (r"1\,200 \euro", "1200 €"),
        (r"From $5 to $7, in C:\users\times", r"From $5 to $7, in C:\users\times"),
    ],
)
def test_latex_becomes_text_and_nothing_else_does(reply, text):
    assert without_latex(reply) == text
