"""The variables that `onceward dev` takes from `.env`. No message here quotes a value."""

from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path

from dotenv.main import resolve_variables
from dotenv.parser import Original, parse_stream

from onceward.core.errors import ConfigurationError

DEFAULT_ENV_FILE = Path(".env")


@dataclass(frozen=True, slots=True)
class EnvFile:
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    bad_lines: list[int] = field(default_factory=list)


def read_env_file(path: Path) -> EnvFile:
    """A file that is not there is empty. So is a folder: some call their virtual environment so."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, IsADirectoryError):
        return EnvFile()
    except OSError as error:
        raise ConfigurationError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise ConfigurationError(
            f"{path} is not UTF-8 (at byte {error.start}). Save it as UTF-8."
        ) from None
    if "\0" in text:
        raise ConfigurationError(f"{path} holds a NUL, which no variable can. Save it as UTF-8.")
    pairs, bad_lines = [], []
    for key, value, original, error_found in parse_stream(StringIO(text)):
        if key and value is not None and key.isprintable() and "=" not in key:
            pairs.append((key, value))
        elif key or error_found:
            bad_lines.append(_first_line(original))
    # In ${NAME} too, the real environment wins.
    resolved = resolve_variables(pairs, override=False)
    return EnvFile({key: value or "" for key, value in resolved.items()}, bad_lines)


def _first_line(statement: Original) -> int:
    """The parser counts the blank lines before a statement as part of it."""
    return statement.line + statement.string.removesuffix(statement.string.lstrip()).count("\n")
