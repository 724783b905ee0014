name: invoice
description: An invoice or another bill for goods or services, or else a credit note, a pro forma invoice, a payment reminder or a quote
issuer: vendor
number: invoice_number

fields:
  vendor: {type: name, description: Who issued it, place: letterhead, required: true}
  customer: {type: name, description: Who is billed, place: addressee}
  invoice_number: {type: code, description: "Its own number. On a reminder, that of the unpaid invoice", required: true}
  order_number: {type: code, description: The customer's purchase order}
  date: {type: date, description: The date of issue, required: true}
  due_date: {type: date, description: The last day for payment}
  currency: {type: currency}
  lines_total: {type: money, description: "The sum of the line items, before discount and charges"}
  discount: {type: money, description: A discount on the whole invoice, adds_up: true}
  charges: {type: money, description: Shipping and other charges on the whole invoice, adds_up: true}
  subtotal: {type: money, description: "The tax base, after discount and charges"}
  tax: {type: money, description: All the tax, adds_up: true}
  total: {type: money, description: The total with tax, required: true}
  amount_due: {type: money, description: What is left to pay}
  vendor_tax_id: {type: tax_id, description: The vendor's VAT or tax number}
  iban: {type: iban, description: The account to pay into}
  kind:
    description: What it is. A self-billed invoice is an invoice
    choices: [invoice, credit_note, pro_forma, reminder, quote]
  rounding: {type: money, hidden: true}
  paid: {type: money, hidden: true}
  deductions: {type: money, hidden: true, adds_up: true, description: "What is taken off the total, such as withheld tax"}
  opening_balance: {type: money, hidden: true}
  tax_included: {type: yesno, hidden: true}
  is_credit: {type: yesno, hidden: true, description: "It is a credit note, and would be added up as a charge"}

tables:
  line_items:
    description: The goods and services that are billed
    columns:
      description: text
      quantity: number
      unit_price: money
      amount: {type: money, description: "The row's amount, before tax if both are printed", required: true}
      discount: {type: number, hidden: true}
      tax_rate: {type: number, hidden: true}
      per: {type: number, hidden: true, description: "How many units the price is for, if not one"}
  taxes:
    description: The tax for each rate
    labelled: tax
    columns:
      rate: {type: number, like: tax_rate, description: In percent, required: true}
      base: {type: money, like: tax_base}
      amount: {type: money, like: tax_amount, required: true}

rules:
  - line_items.quantity * line_items.unit_price = line_items.amount
    or line_items.quantity * line_items.unit_price = -line_items.amount if total < 0
    or abs(line_items.quantity * line_items.unit_price) * (1 - abs(line_items.discount) / 100) = abs(line_items.amount)
    or line_items.quantity * line_items.unit_price - abs(line_items.discount) = line_items.amount
    or line_items.quantity * line_items.unit_price * (1 + line_items.tax_rate / 100) = line_items.amount
    or line_items.quantity * line_items.unit_price / line_items.per = line_items.amount if line_items.per >= 10 and line_items.per = 10 * round(line_items.per / 10)
  - sum(line_items.amount) = lines_total
  - lines_total - abs(discount)? + charges? = subtotal
    or lines_total - abs(discount)? = subtotal if charges and subtotal + charges + tax? ~ total
    or lines_total + discount? + charges? = subtotal if lines_total < 0
    or lines_total - abs(discount)? + charges? = total if tax and subtotal + tax ~ total
    or sum(line_items.amount) - abs(discount)? + charges? = subtotal if not lines_total
    or sum(line_items.amount) - abs(discount)? = subtotal if not lines_total and charges and subtotal + charges + tax? ~ total
    or sum(line_items.amount) - abs(discount)? + charges? = total if not lines_total and tax and subtotal + tax ~ total
  # The last two ways are for a credit note with a minus on its total alone, and for rounding to 0.05.
  - subtotal + tax? + rounding? = total
    or subtotal + sum(taxes.amount) + rounding? = total if not tax
    or subtotal + charges + tax? + rounding? = total if lines_total - abs(discount)? = subtotal
    or subtotal + charges + tax? + rounding? = total if not lines_total and sum(line_items.amount) - abs(discount)? = subtotal
    or subtotal + charges + tax? + rounding? = total if not lines_total and not sum(line_items.amount)
    or subtotal + rounding? = total if tax_included
    or lines_total - abs(discount)? + charges? + tax? + rounding? = total if not subtotal
    or lines_total - abs(discount)? + charges? + rounding? = total if not subtotal and tax_included
    or sum(line_items.amount) - abs(discount)? + charges? + tax? + rounding? = total if not subtotal and not lines_total
    or sum(line_items.amount) - abs(discount)? + charges? + rounding? = total if not subtotal and not lines_total and tax_included
    or subtotal + tax? + rounding? = -total if kind = "credit_note"
    or subtotal + tax? ~ total if round(20 * total) = 20 * total
  - taxes.base * taxes.rate / 100 ~ taxes.amount
    or taxes.base * taxes.rate / (100 + taxes.rate) ~ taxes.amount if tax_included
    or subtotal * taxes.rate / 100 ~ taxes.amount if not taxes.base and count(taxes.amount) = 1
    or (total - taxes.amount) * taxes.rate / 100 ~ taxes.amount if not taxes.base and count(taxes.amount) = 1
    or (total - taxes.amount - charges) * taxes.rate / 100 ~ taxes.amount if not taxes.base and count(taxes.amount) = 1
  - sum(taxes.amount) = tax
  - total - abs(paid)? + opening_balance? = amount_due
    or total - abs(paid)? + rounding = amount_due
    or total - abs(discount) = amount_due
    or total - abs(deductions) = amount_due
    or total - abs(paid) - abs(deductions) = amount_due
  - date <= due_date
  - total <= 0 if is_credit and not kind
