import pytest
import typer

from ccsctl.app import command_line

TYPED = [
    *("", " ", "word", " a b ", "null", "true", "é\n", "\udce9"),
    *("0", "1", "-1", "+7", " 7", "07", "7.0", "7.5", "1_000", "1000", "65536", "9" * 30, "٧"),
    *("active", "ACTIVE", "prompt", "day", "md", "sqlite"),
]


def parameters(command):
    yield from command.params
    for subcommand in getattr(command, "commands", {}).values():
        yield from parameters(subcommand)


def outcome(converter, value, parameter):
    context = typer.Context(command_line())
    try:
        return repr(converter.coerce(value, param=parameter, ctx=context))
    except typer.BadParameter as error:
        return error.message


@pytest.mark.parametrize("typed", TYPED, ids=ascii)
def test_every_argument_is_converted_as_typer_would(typed):
    for parameter in parameters(command_line()):
        if not getattr(parameter, "is_flag", False):
            value = (typed, typed) if parameter.multiple or parameter.nargs == -1 else typed
            ours, typers = (
                parameter.get_runtime_param(),
                type(parameter).get_runtime_param(parameter),
            )
            assert ours is not typers
            assert outcome(ours, value, parameter) == outcome(typers, value, parameter), parameter
