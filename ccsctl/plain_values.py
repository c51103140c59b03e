"""Converting plain arguments with msgspec. Typer's pydantic takes 0.1 s and 10 MB to load."""

from typing import Annotated, Any

import msgspec
from typer.core import TyperArgument, TyperOption


class _Converter:
    """Typer still gets each value that needs a parser or is wrong, and words the error."""

    def __init__(self, parameter: TyperArgument | TyperOption) -> None:
        self._typers = parameter.get_runtime_param
        self._has_parser = bool(parameter.type_descriptor.parameter_info.parser)
        self._type: Any = parameter.type_descriptor.validation_annotation
        if self._type is int:
            self._type = Annotated[int, msgspec.Meta(ge=parameter.min, le=parameter.max)]

    def coerce(self, value: Any, **where: Any) -> Any:
        if value is None:
            return None
        if not self._has_parser:
            try:
                return msgspec.convert(value, self._type, strict=False)
            except ValueError:
                pass
        return self._typers().coerce(value, **where)


def convert_without_pydantic(parameter: TyperArgument | TyperOption) -> None:
    converter = _Converter(parameter)
    parameter.__dict__["get_runtime_param"] = lambda: converter
