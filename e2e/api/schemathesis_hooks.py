"""Feeds the real ids in fixtures.json to Schemathesis, and counts each operation's statuses in statuses.json."""

import atexit
import json
from collections import Counter, defaultdict
from pathlib import Path

import schemathesis

# One request in this many goes as generated, so that unknown ids, bad cursors and odd keys are tried too.
UNTOUCHED_EVERY = 4

fixtures: dict[str, dict] = json.loads(Path("fixtures.json").read_text())
statuses: defaultdict[str, Counter[int]] = defaultdict(Counter)
sent: Counter[str] = Counter()


@schemathesis.hook
def before_call(_context: schemathesis.HookContext, case: schemathesis.Case, _kwargs: dict) -> None:
    label = case.operation.label
    fixture = fixtures[label]
    case.headers["Authorization"] = fixture["authorization"]
    sent[label] += 1
    if sent[label] % UNTOUCHED_EVERY == 0:
        return
    case.path_parameters.update(fixture["path"])
    # A repeated key or a made-up cursor is refused before the rest of the request is used.
    if "Idempotency-Key" in case.headers:
        case.headers["Idempotency-Key"] = f"request-{sent.total()}"
    case.query.pop("cursor", None)
    if isinstance(case.body, dict):
        # A field that was left out or given the wrong type is what the case is about, and stays so.
        real = {name: value for name, value in fixture["body"].items() if type(case.body.get(name)) is type(value)}
        case.body = case.body | real


@schemathesis.hook
def after_call(_context: schemathesis.HookContext, case: schemathesis.Case, response: schemathesis.Response) -> None:
    # Schemathesis also tries methods that the path does not have.
    if case.method.lower() == case.operation.method.lower():
        statuses[case.operation.label][response.status_code] += 1


atexit.register(lambda: Path("statuses.json").write_text(json.dumps(statuses)))
