"""The examples in the README and docs/."""

import re

from .ansible import CHECKOUT

PAGES = {page.name: page.read_text() for page in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]}


def blocks(language, pages=PAGES):
    for name in pages:
        for number, text in enumerate(re.findall(rf"```(?:{language})\n(.*?)```", PAGES[name], re.DOTALL), 1):
            yield f"{name}-{number}", text


def commands(page):
    """Its `ansible-playbook` commands in order, from code blocks and from tables."""
    text = PAGES[page].replace("\\\n", "")
    return re.findall(r"(?m)(?:^|(?<=\| `))ansible-playbook [^`\n]+", text)
