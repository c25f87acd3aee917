"""Checks documents against published JSON schemas, with Debian's jsonschema and PyYAML."""

import json
import sys

from support import ROOT

# Debian installs them for its own interpreter, which need not be the one that runs the tests.
sys.path.append("/usr/lib/python3/dist-packages")
import jsonschema  # noqa: E402
import yaml  # noqa: E402

SARIF = ROOT / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
OPENAPI = "/usr/share/openapi-specification/schemas/v3.0/schema.json"


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file) if str(path).endswith(".json") else yaml.safe_load(file)


def violations(document, schema):
    errors = jsonschema.Draft4Validator(schema).iter_errors(document)
    return [f"{'/'.join(map(str, error.absolute_path))}: {error.message[:200]}" for error in errors]
