"""Reads the files that people have, and writes rows back."""

from samesay._files.earlier_output import is_earlier_output
from samesay._files.paths import can_read_twice, input_files
from samesay._files.reading import frame_rows, read_rows, read_scored
from samesay._files.records import SourceRow
from samesay._files.writers import Writer, check_output, open_writer, state_folder

__all__ = [
    "SourceRow",
    "Writer",
    "can_read_twice",
    "check_output",
    "frame_rows",
    "input_files",
    "is_earlier_output",
    "open_writer",
    "read_rows",
    "read_scored",
    "state_folder",
]
