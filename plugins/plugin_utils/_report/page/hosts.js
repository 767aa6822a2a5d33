// The hosts, those that were not seen, and those that differ from their peers.

function gapCard(view, { tone, check, reason, shown }) {
  const own = view.hosts.get(shown[0]).reason;
  const summary = [
    hostCount(shown.length),
    el("span", el("span.row", badge(tone, check ? "not checked" : view.report.labels[tone]), check && code(".rule", check)),
      el("span.preview", prose(own ?? reason))),
  ];
  const body = () => el("div.body", el("p", own && `${shown[0]}: `, prose(own ?? reason)), hostNames(shown));
  return fold(`.card.gap.${tone}`, summary, body);
}

function gapsSection(view) {
  const gaps = [
    ...narrowed(view, view.report.lost, (host) => [host.reason]).map((gap) => ({ ...gap, tone: gap.status })),
    ...narrowed(view, view.report.unknown, (_, gap) => [gap.check, gap.reason]).map((gap) => ({ ...gap, tone: "incomplete" })),
  ];
  return gaps.length > 0 && section("gaps", "Not seen", "none of this counts as healthy", paged("div", gaps, 10, (gap) => gapCard(view, gap)));
}

function outliersSection(view) {
  const odd = narrowed(view, view.report.outliers, (_, each) => [each.trait, each.value]);
  const sameHosts = [...groupBy(odd, (each) => JSON.stringify(each.shown)).values()];
  const difference = (each) =>
    el("p", `The ${each.trait} is `, el("b", each.value), "; ",
      el("span.quiet", `${counted(each.usual_count, "host")}${each.kind ? " of the same kind" : ""} have ${each.usual}.`));
  const card = (odds) => el("div.card.outlier.stack.tight", hostNames(odds[0].shown), odds.map(difference));
  return odd.length > 0 && section("outliers", "Different from their peers", "", paged("div", sameHosts, 10, card));
}

function hostBody(host) {
  return el("div.body",
    host.reason && el("p", prose(host.reason)),
    hostReadiness(host),
    [...host.findings, ...host.waived].map((each) => findingBlock(each)),
    host.unknown.map((each) => el("p", badge("incomplete", "not checked"), " ", code(".rule", each.check), " ", prose(each.reason))),
    origins(host), bootOrder(host), changeBlock("All repairs of this host together", "", host.repair), snippetBlock(host));
}

function hostCard(view, host, isOdd) {
  const broken = firstBroken(host);
  const notes = [
    broken?.state === "failed" && `fails at ${linkName(broken.link)}`,
    host.findings.length > 0 && counted(host.findings.length, "finding"),
    host.unknown.length > 0 && `${host.unknown.length} not checked`,
    host.waived.length > 0 && `${host.waived.length} waived`,
  ];
  const summary = [
    badge(host.status, view.report.labels[host.status]),
    el("span.row", el("b", breakable(host.name)), el("span.quiet", host.kind), isOdd && badge("info", "differs from its peers"),
      el("span.quiet.push", notes.filter(Boolean).join(", "))),
  ];
  const alone = view.hosts.size === 1;
  const card = fold(".card.host", summary, () => hostBody(host), alone || view.asked.getAll("open").includes(host.name));
  if (!alone) onToggle(card, (open) => remember({ open: toggled(address().getAll("open"), host.name, open) }));
  return card;
}

function hostsSection(view) {
  const { labels, outliers } = view.report;
  const odd = new Set(outliers.flatMap((each) => each.hosts));
  const byStatus = groupBy(view.hosts.values(), (host) => host.status);
  const hosts = Object.keys(labels).flatMap((status) => byStatus.get(status) ?? []);
  const opened = view.asked.getAll("open");
  const cards = paged("div", hosts, 50, (host) => hostCard(view, host, odd.has(host.name)), (host) => opened.includes(host.name));
  return section("hosts", noun(hosts.length, "Host"), hosts.length > 1 && number(hosts.length), cards);
}
