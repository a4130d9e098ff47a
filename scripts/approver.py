"""Prints the maintainer who approved the very commit that this workflow run is about, if any."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen


def get(path: str) -> Any:
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/{path}"
    headers = {"Authorization": f"Bearer {os.environ['GITHUB_TOKEN']}"}
    with urlopen(Request(url, headers=headers), timeout=30) as response:
        return json.load(response)


def is_maintainer(user: dict[str, Any]) -> bool:
    if user["type"] != "User":
        return False
    try:
        answer = get(f"collaborators/{quote(user['login'])}/permission")
    except HTTPError as error:
        if error.code == 404:
            return False
        raise
    return answer["permission"] in ("admin", "write")


def last_reviews(number: int) -> list[dict[str, Any]]:
    """Each reviewer's last word. A comment neither gives an approval nor takes one back."""
    last = {}
    for page in count(1):
        reviews = get(f"pulls/{number}/reviews?per_page=100&page={page}")
        for review in reviews:
            if review["user"] and review["state"] not in ("COMMENTED", "PENDING"):
                last[review["user"]["login"]] = review
        if len(reviews) < 100:
            break
    return list(last.values())


def approvers(event: dict[str, Any], label: str) -> Iterator[dict[str, Any]]:
    pull = event.get("pull_request")
    if not pull:
        return
    # A label stays on through later pushes, so it counts only in the run that putting it on starts.
    if event.get("action") == "labeled" and event["label"]["name"] == label:
        yield event["sender"]
    for review in last_reviews(pull["number"]):
        if review["state"] == "APPROVED" and review["commit_id"] == pull["head"]["sha"]:
            yield review["user"]


def main() -> None:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    try:
        for user in filter(is_maintainer, approvers(event, sys.argv[1])):
            print(user["login"])
            return
    except OSError as error:
        # With no answer nobody has approved, and a change with no allowance still gets its verdict.
        print(f"cannot read the approvals: {error}; grant `pull-requests: read`", file=sys.stderr)


if __name__ == "__main__":
    main()
