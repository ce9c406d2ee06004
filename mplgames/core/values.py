"""The former home of this name, until its importer has moved."""

from .typed_json import to_line as to_line
