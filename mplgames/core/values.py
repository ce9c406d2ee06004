"""The former home of these names, until their importers have moved."""

from .contents import contents as contents
from .contents import plain_contents as plain_contents
from .labels import settings_key as settings_key
from .typed_json import decode as decode
from .typed_json import encode as encode
from .typed_json import to_line as to_line
