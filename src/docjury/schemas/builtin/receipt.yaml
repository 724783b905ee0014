name: receipt
description: A receipt for a purchase that was paid on the spot, such as a till's slip
issuer: vendor

fields:
  vendor: {type: name, description: The shop, place: letterhead}
  date: {type: date, description: The date of the purchase}
  currency: {type: currency}
  subtotal: {type: money, description: The subtotal as printed}
  discount: {type: money, description: A discount on the whole purchase, adds_up: true}
  service_charge: {type: money}
  tax: {type: money, description: All the tax, adds_up: true}
  total: {type: money, description: What the purchase came to, required: true}
  paid: {type: money, description: What was handed over or charged to a card}
  change: {type: money, description: What was given back}
  charges: {type: money, hidden: true, adds_up: true}
  tip: {type: money, hidden: true}
  rounding: {type: money, hidden: true}
  tax_included: {type: yesno, hidden: true}

tables:
  line_items:
    description: What was bought
    columns:
      description: text
      quantity: number
      unit_price: money
      amount: {type: money, required: true}
      discount: {type: number, hidden: true}
  taxes:
    description: The tax for each rate, where a rate is printed
    labelled: tax
    columns:
      rate: {type: number, like: tax_rate, description: In percent, required: true}
      base: {type: money, like: tax_base}
      amount: {type: money, like: tax_amount, required: true}

rules:
  - line_items.quantity * line_items.unit_price = line_items.amount
    or line_items.quantity * line_items.unit_price - abs(line_items.discount) = line_items.amount
    or line_items.quantity * line_items.unit_price * (1 - abs(line_items.discount) / 100) = line_items.amount
  - sum(line_items.amount) = subtotal
    or sum(line_items.amount) - abs(discount) = subtotal
    or sum(line_items.amount) = subtotal + tax if subtotal + tax + rounding? = total
    or sum(line_items.amount) - abs(discount)? + service_charge? + charges? + tax? + tip? + rounding? = total if not subtotal
    or sum(line_items.amount) - abs(discount)? + service_charge? + charges? + tip? + rounding? = total if not subtotal
  # The last two ways are for tax that is included at a whole rate, and for cash that is rounded to 0.05.
  - subtotal - abs(discount)? + service_charge? + charges? + tax? + tip? + rounding? = total
    or subtotal + service_charge? + charges? + tax? + tip? + rounding? = total if sum(line_items.amount) - abs(discount) = subtotal
    or subtotal - abs(discount)? + service_charge? + charges? + tip? + rounding? = total if tax_included
    or subtotal - abs(discount)? + rounding? = total if tax ~ (total - tax) * round(tax / (total - tax), 2) and tax != total * round(tax / total, 2)
    or subtotal - abs(discount)? + service_charge? + tax? ~ total if round(20 * total) = 20 * total
  # A base may be printed with its tax or without.
  - taxes.base * taxes.rate / 100 ~ taxes.amount
    or taxes.base * taxes.rate / (100 + taxes.rate) ~ taxes.amount
  - sum(taxes.amount) = tax
  - paid - abs(change)? = total
    or paid - abs(change)? = total + rounding
    or paid - abs(change)? = total + tip
