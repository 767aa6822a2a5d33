// A proposed change, and the command that makes it.

const LONG_DIFF = 24;

function diffBlock(lines) {
  const [before, after, ...body] = lines;
  const [path, change] = after === "+++ /dev/null" ? [before, "removed"] : [after, before === "--- /dev/null" && "new"];
  const tones = { "+": ".added", "-": ".removed", "@": ".quiet" };
  const text = () => el("pre.diff", body.map((line) => el(`span${tones[line[0]] ?? ""}`, line)));
  const summary = [code("", path?.slice(4)), change && el("span.quiet", ` ${change}, ${counted(body.length - 1, "line")}`)];
  return fold(".well", summary, text, body.length <= LONG_DIFF);
}

function changeBlock(title, note, change, ...more) {
  if (!change?.diff) return null;
  const files = change.diff.split(/^(?=--- \/.*\n\+\+\+ \/.*\n)/m).map((file) => file.replace(/\n$/, "").split("\n"));
  const restarts = change.restart_required?.length && `restarts ${change.restart_required.join(", ")}`;
  return titled(title, [note, DISRUPTIONS[change.disruption], restarts].filter(Boolean).join("; "),
    el("div.stack.tight.change", more, files.map(diffBlock),
      (change.notes ?? []).map((each) => el("p.note", el("b", "Note: "), prose(each)))));
}

const changeOf = (host, finding) => host.repair?.causes?.find((each) => each.id === finding.id && each.path === finding.path);

function otherChanges(view, group, cause) {
  const textFor = (name) => {
    const { diff, notes } = changeOf(view.hosts.get(name), group.finding);
    return [diff, ...notes].join("\n");
  };
  const [own, ...others] = groupBy(group.shown, textFor).values();
  const other = (names) => el("span", hostLink(names[0], cause), names.length > 1 && ` and ${number(names.length - 1)} more`);
  return others.length > 0 && el("div.note.differs",
    el("p", el("b", "The change differs between these hosts. "),
      `This one is for ${counted(own.length, "host")}. The command gives each host its own, which its name shows:`),
    paged("div.row", others, 10, other));
}

// As Python's shlex.quote does it.
const shellWord = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`);

const copyButton = (element) => button("", "Copy", async (pressed) => {
  getSelection().selectAllChildren(element);
  try {
    await navigator.clipboard.writeText(element.textContent);
    pressed.textContent = "Copied";
  } catch {
    pressed.textContent = "Selected"; // Browsers have no clipboard for pages served over plain HTTP.
  }
});

function snippetBlock(host) {
  const snippet = host.repair?.snippet;
  if (!snippet?.text) return null;
  const text = el("pre", snippet.text);
  const title = snippet.format === "machine_config" ? "As a MachineConfig" : "As a Butane snippet";
  return titled(title, `all repairs of ${host.name}; an edit on the node would not last`,
    fold(".well.snippet", code("", snippet.files.join(", ")), () => el("div.command", text, copyButton(text)), snippet.text.split("\n").length <= LONG_DIFF));
}

function commandBlock(view, group) {
  const hidden = group.hosts.length - group.shown.length;
  const limited = hidden > 0 && group.shown.length <= view.report.max_limit;
  const command = group.command + (limited ? ` --limit ${shellWord(group.shown.map((name) => view.hosts.get(name).pattern).join(","))}` : "");
  // A line may not break inside an option.
  const text = el("pre", command.split(/(?<= )(--?[a-z]+)(?= )/).map((part, at) => (at % 2 ? el("span", part) : part)));
  const hosts = counted((limited ? group.shown : group.hosts).length, "host");
  return titled("Repair command", `for ${hosts}; add --check --diff to review it first`,
    el("div.stack.tight",
      hidden > 0 && !limited && el("p.note", el("b", `It also repairs ${counted(hidden, "host")} that the filters hide. `), "Add --limit to choose fewer."),
      el("div.well.command", text, copyButton(text))));
}

function whyNoCommand(host, change) {
  if (change?.refused) return `It cannot be repaired alone: ${change.refused}. Repair the host's other causes first.`;
  if (change && !host.repair.audited_with) return "The remediate playbook cannot change this host. Make the change where its files come from.";
  return "The report has no command for this cause. Audit these hosts again in one run, or repair their other causes first.";
}

function repairOf(view, group, cause, host) {
  const findings = [group.finding, ...group.symptoms];
  // A file that the operator renders has no repair on the node, and yet one in the snippet.
  if (!findings.some((each) => each.repairable)) return findings.some((each) => host.repair?.snippet?.files?.includes(each.path)) && snippetBlock(host);
  const change = changeOf(host, group.finding);
  return [
    change?.diff && changeBlock("Proposed change", `on ${host.name}`, change, otherChanges(view, group, cause)),
    group.command ? commandBlock(view, group) : el("p.note", prose(whyNoCommand(host, change))),
    snippetBlock(host),
  ];
}
