// The page's sections. Each takes a `view`: the report, the hosts that pass the filters, and the words searched for.

const DRIVER_FAMILIES = /^(cgroup|containerd|docker|crio|kubelet)\./;

function section(id, title, note, items, step, draw) {
  if (!items.length) return null;
  const element = el("section", el("h2", title, el("span.quiet", note)), paged("div", items, step, draw));
  element.id = id;
  return element;
}

const hostCount = (value) => el("span.count", el("b", number(value)), " ", el("span.quiet", noun(value, "host")));
const hostNames = (view, names) => paged("div.row", names, 10, (name) => button(".name", name, () => view.focus(name)));

/** The entries that still have a host to show, each with those hosts as `shown`. */
function narrowed(view, entries) {
  const kept = entries.map((entry) => ({ ...entry, shown: entry.hosts.filter((name) => view.hosts.has(name)) }));
  return kept.filter((entry) => entry.shown.length);
}

function groupBody(view, group) {
  const host = view.hosts.get(group.shown[0]);
  // Messages may differ between hosts, so they are those of the host that is drawn.
  const own = (finding) => host.findings.find((each) => each.id === finding.id && placeOf(each) === placeOf(finding));
  const findings = [group.finding, ...group.symptoms].map((each) => (host.name !== group.hosts[0] && own(each)) || each);
  const others = host.findings.filter((each) => each.repairable).length > findings.filter((each) => each.repairable).length;
  return el("div.stack",
    hostNames(view, group.shown),
    findings.map((each, at) => findingBlock(each, at > 0)),
    group.wordings > 1 && el("p.quiet", `This is the message of ${host.name}. Its details differ between these hosts.`),
    findings.some((each) => DRIVER_FAMILIES.test(each.id)) && origins(host),
    findings.some((each) => each.id.startsWith("boot.")) && bootOrder(host),
    findings.some((each) => each.repairable) && proposal(host, `on ${host.name}${others ? ", with its other repairs" : ""}`),
    group.command && commandBlock(group));
}

function causeBody(view, groups) {
  const chosen = el("div");
  function choose(group, pressed) {
    for (const tab of tabs.children) tab.setAttribute("aria-pressed", tab === pressed);
    chosen.replaceChildren(groupBody(view, group));
  }
  const severalLines = new Set(groups.map((group) => group.finding.line)).size > 1;
  const label = (group) => [
    el("b", number(group.shown.length)), " \u00d7 ", group.kind,
    severalLines && group.finding.line && el("span.quiet", `, line ${group.finding.line}`),
  ];
  const tabs = paged("div.row.kinds", groups, 8, (group) => button("", label(group), (tab) => choose(group, tab)));
  choose(groups[0], tabs.firstChild);
  return el("div.body", tabs, chosen);
}

function causeCard(view, { cause, groups }, open) {
  const { finding } = groups[0];
  const oneLine = groups.every((group) => group.finding.line === finding.line);
  const summary = [
    hostCount(new Set(groups.flatMap((group) => group.shown)).size),
    el("span",
      el("span.row", badge(cause.severity), el("code.rule", cause.id), el("code.quiet", oneLine ? placeOf(finding) : cause.path),
        means(groups[0])),
      el("span.preview", finding.message)),
  ];
  return fold(`.card.cause.${cause.severity}`, summary, () => causeBody(view, groups), open);
}

function causesSection(view) {
  const all = view.report.causes.map((cause) => ({ cause, groups: narrowed(view, cause.groups) }));
  const ofTheHosts = all.filter((each) => each.groups.length);
  // A search for a finding shows that finding; a search for a host shows everything about that host.
  const named = ofTheHosts.filter((each) => view.matches(each.groups.map((group) => [group.finding, group.symptoms])));
  const causes = named.length ? named : ofTheHosts;
  return section("causes", "Root causes", number(causes.length), causes, 30, (each, at) => causeCard(view, each, at === 0));
}

function gapCard(view, { tone, check, reason, shown }) {
  const summary = [
    hostCount(shown.length),
    el("span", el("span.row", badge(tone, check ? "not checked" : view.report.labels[tone]), check && el("code.rule", check)),
      el("span.preview", reason)),
  ];
  return fold(`.card.gap.${tone}`, summary, () => el("div.body", el("p", reason), hostNames(view, shown)));
}

function gapsSection(view) {
  const lost = [...groupBy([...view.hosts.values()].filter((host) => host.reason), (host) => host.status)];
  const gaps = [
    ...lost.map(([tone, hosts]) => ({ tone, reason: `${hosts[0].name}: ${hosts[0].reason}`, shown: hosts.map((host) => host.name) })),
    ...narrowed(view, view.report.unknown).map((gap) => ({ ...gap, tone: "incomplete" })),
  ];
  return section("gaps", "Not seen", "none of this counts as healthy", gaps, 10, (gap) => gapCard(view, gap));
}

function outliersSection(view) {
  const sameHosts = [...groupBy(narrowed(view, view.report.outliers), (odd) => JSON.stringify(odd.shown)).values()];
  const difference = (odd) =>
    el("p", `The ${odd.trait} is `, el("b", odd.value), "; ",
      el("span.quiet", `${counted(odd.usual_count, "host")}${odd.kind ? " of the same kind" : ""} have ${odd.usual}.`));
  return section("outliers", "Different from their peers", "", sameHosts, 10, (odds) =>
    el("div.card.outlier.stack.tight", hostNames(view, odds[0].shown), odds.map(difference)));
}

const LINK_TONES = { proved: "healthy", predicted: "info", later: "info", failed: "error", unknown: "warning" };

function readiness(host) {
  const link = (each) => el("li", badge(LINK_TONES[each.state] ?? "info", each.state), el("code.rule", each.link), el("span", each.evidence));
  const note = host.node?.booted === false && "a prediction from files";
  return host.readiness?.length > 0 && titled("Readiness", note, el("ol.readiness", host.readiness.map(link)));
}

function hostBody(host) {
  return el("div.body",
    host.reason && el("p", host.reason),
    readiness(host),
    [...host.findings, ...host.waived].map((each) => findingBlock(each)),
    host.unknown.map((each) => el("p", badge("incomplete", "not checked"), " ", el("code.rule", each.check), " ", each.reason)),
    origins(host), bootOrder(host), proposal(host));
}

function hostsSection(view) {
  const { labels, outliers } = view.report;
  const odd = new Set(outliers.flatMap((each) => each.hosts));
  const byStatus = groupBy(view.hosts.values(), (host) => host.status);
  const hosts = Object.keys(labels).flatMap((status) => byStatus.get(status) ?? []);
  return section("hosts", "Hosts", number(hosts.length), hosts, 50, (host) => {
    const notes = [
      host.findings.length > 0 && counted(host.findings.length, "finding"),
      host.unknown.length > 0 && `${host.unknown.length} not checked`,
      host.waived.length > 0 && `${host.waived.length} waived`,
    ];
    const summary = [
      badge(host.status, labels[host.status]),
      el("span.row", el("b", host.name), el("span.quiet", host.kind), odd.has(host.name) && badge("info", "differs from its peers"),
        el("span.quiet.push", notes.filter(Boolean).join(", "))),
    ];
    return fold(".card.host", summary, () => hostBody(host), hosts.length === 1);
  });
}
