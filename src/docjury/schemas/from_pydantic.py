"""A Pydantic model as a JSON Schema. Fields keep their Python names, and their aliases are their paths."""

from collections.abc import Mapping
from typing import Any

from pydantic import AliasPath, BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from docjury.errors import SchemaError
from docjury.schemas.json_schema import ALIAS


class _Generator(GenerateJsonSchema):
    def _aliased(self, field: Mapping[str, Any]) -> JsonSchemaValue:
        inner, alias = self.generate_inner(field["schema"]), field.get("validation_alias")
        if not alias or not self._config.validate_by_alias:
            return inner
        paths = [[alias]] if isinstance(alias, str) else alias if isinstance(alias[0], list) else [alias]
        for path in paths:
            if all(isinstance(step, str) for step in path):
                return inner | {ALIAS: path}
        if self._config.validate_by_name:
            return inner
        raise SchemaError(f"The alias {paths[0]} picks an item of a list. Give that field a plain alias too.")

    def model_field_schema(self, schema: core_schema.ModelField) -> JsonSchemaValue:
        return self._aliased(schema)

    def dataclass_field_schema(self, schema: core_schema.DataclassField) -> JsonSchemaValue:
        return self._aliased(schema)

    def typed_dict_field_schema(self, schema: core_schema.TypedDictField) -> JsonSchemaValue:
        return self._aliased(schema)

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"type": "number"}


def json_schema_of(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema(by_alias=False, schema_generator=_Generator)


def alias_path(model: type[BaseModel], name: str) -> list[str]:
    """The keys under which `json_schema_of` has a model's field."""
    field = model.model_fields.get(name)
    alias = field.validation_alias if field and model.model_config.get("validate_by_alias", True) else None
    paths = [one.path if isinstance(one, AliasPath) else [one] for one in getattr(alias, "choices", [alias])]
    return next((list(map(str, one)) for one in paths if all(isinstance(step, str) for step in one)), [name])
