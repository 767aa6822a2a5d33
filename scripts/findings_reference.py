"""Writes docs/findings.md from the rules in the code. A unit test fails when the page is out of date."""

from pathlib import Path

from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.catalog import families, rules

CHECKOUT = Path(__file__).parents[1]
PAGE = CHECKOUT / "docs/findings.md"
INTRODUCTION = """\
# Findings

<!-- Written by `make docs` from the rules in the code. -->

An id is `family.what_is_wrong`. The table shows its usual severity, which may be higher or lower on a given node.

| Severity | Meaning |
|---|---|
| `error` | The node will not boot, join or run pods, now or after its next restart. |
| `warning` | It can fail, or is degraded. |
| `info` | Advice. |

Disruption is what the remedy needs to take effect safely: `none`, `restart`, `drain` or `reboot`.

The remedies here name modules and their options. When you run one of our playbooks or roles, they name the playbook and
the variable instead, such as `-e nodeready_only=ID` for `only: [ID]`.
"""


def render() -> str:
    lines = [INTRODUCTION]
    for family in families():
        lines += [f"## {family}\n", "| Id | Severity | Cause | Remedy | Disruption |", "|---|---|---|---|---|"]
        for rule in (rule for rule in rules().values() if rule.id.startswith(f"{family}.")):
            cells = (f"`{rule.id}`", rule.severity, rule.cause, rule.remedy, rule.disruption)
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
