import re

import pytest
import typer
from typer.testing import CliRunner

from cnsolve.cli._app import app


def commands(command, *words):
    yield pytest.param(words, command, id=" ".join(["cnsolve", *words]))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, *words, name)


@pytest.mark.parametrize(("words", "command"), list(commands(typer.main.get_command(app))))
def test_help_describes_every_option_and_names_no_python_type(words, command, monkeypatch):
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 400)
    shown = CliRunner().invoke(app, [*words, "--help"]).stdout
    assert re.findall(r"<(?:bool|str|int|float|path|list).*?>", shown) == []
    options = [each for each in command.params if each.param_type_name == "option"]
    assert [each.name for each in options if each.help not in shown] == []
