"""What all the options of a request have in common."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, StringConstraints, model_validator

Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
MAX_KEYS = 10_000


def _stop_at_first_fault(schema: Any) -> None:
    """Set `fail_fast` on every collection in a schema of pydantic's."""
    if isinstance(schema, list | tuple):
        for part in schema:
            _stop_at_first_fault(part)
    elif isinstance(schema, dict):
        if schema.get("type") in ("list", "tuple", "set", "frozenset", "dict"):
            schema["fail_fast"] = True
        _stop_at_first_fault([part for name, part in schema.items() if name not in ("default", "metadata")])


class UserInput(BaseModel):
    """A model that refuses input as cheaply as it accepts it.

    By itself pydantic describes every fault, in a thousand times the bytes that it takes to make one.
    """

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        schema = handler(source)
        _stop_at_first_fault(handler.resolve_ref_schema(schema))
        return schema

    @model_validator(mode="before")
    @classmethod
    def _has_few_keys(cls, given: Any) -> Any:
        """Each unknown key is a fault, here and in a field that is a dataclass."""
        for each in (given, *given.values()) if isinstance(given, dict) else ():
            if isinstance(each, dict) and len(each) > MAX_KEYS:
                raise ValueError(f"an object may have {MAX_KEYS:,} keys")
        return given


class Options(UserInput):
    model_config = ConfigDict(frozen=True)
