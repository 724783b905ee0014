name: statement
description: A bank's or a card issuer's statement of an account's transactions
issuer: account_number

fields:
  account_holder: {type: name, place: addressee}
  account_number: {type: code, required: true}
  currency: {type: currency}
  opening_balance: {type: money, description: The balance at the start of the period, place: first, signed: true, turned_if: credit_card, required: true}
  closing_balance: {type: money, description: The balance at its end, signed: true, turned_if: credit_card, required: true}
  credit_card: {type: yesno, hidden: true}

tables:
  line_items:
    description: The transactions, without balances that are brought or carried forward
    columns:
      date: date
      description: text
      amount: {type: money, description: Money in or out, signed: true, turned_if: credit_card, required: true}
      balance: {type: money, description: The balance after it, signed: true}

# A card's balance is what is owed, so money in lowers it.
rules:
  - carried(line_items.balance, line_items.amount, opening_balance) = line_items.balance if not credit_card
  - opening_balance + sum(line_items.amount) = closing_balance if not credit_card
    or opening_balance - sum(line_items.amount) = closing_balance if credit_card
  - previous(line_items.date) <= line_items.date if line_items.balance
