TEXT, NUMBER, NULL = {"type": "string"}, {"type": "number"}, {"type": "null"}


def an_object(properties, **more):
    return {"type": "object", "properties": properties, **more}


def a_list(items, **more):
    return {"type": "array", "items": items, **more}


ADDRESS = an_object({"street": TEXT, "city": TEXT, "land": {"enum": ["DE", "a; b"], "default": "DE"}})
DELIVERY = an_object(
    {
        "P.O. number": TEXT | {"description": "The buyer's\n own"},
        "urgent": {"type": "boolean"},
        "seller": ADDRESS | {"description": "Who sells"},
        "buyer": ADDRESS,
        "extras": {"type": "object"},
        "grid": a_list(a_list({"type": "integer", "enum": [1, 2]})),
        "boxes": a_list(
            an_object({"count": {"type": "integer"}, "a/b": a_list(TEXT)}), description="As packed"
        ),
    }
)
