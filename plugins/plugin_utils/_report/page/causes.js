// The root causes. Each takes a `view`: the report, the address, and the hosts that pass the filters.

const DRIVER_FAMILIES = /^(cgroup|containerd|docker|crio|kubelet)\./;
const ORDERS = { serious: "Most serious first, then most hosts", hosts: "Most hosts first" };
const SEVERITIES = ["error", "warning", "info"];

/** Messages may differ between hosts, so a group's findings are looked up on the host. */
function findingsOn(host, group) {
  const isLike = (each, finding) => each.id === finding.id && each.path === finding.path;
  return [group.finding, ...group.symptoms].map((finding) =>
    (host.name !== group.hosts[0] &&
      (host.findings.find((each) => isLike(each, finding) && each.line === finding.line) ?? host.findings.find((each) => isLike(each, finding))))
    || finding);
}

function groupBody(view, cause, group) {
  const host = view.hosts.get(group.shown[0]);
  const findings = findingsOn(host, group);
  return el("div.stack",
    hostNames(group.shown, cause.key),
    findings.map((each, at) => findingBlock(each, at > 0)),
    group.wordings > 1 && group.shown.length > 1 && el("p.quiet", `This is the message of ${host.name}. Its details differ between these hosts.`),
    findings.some((each) => DRIVER_FAMILIES.test(each.id)) && origins(host),
    findings.some((each) => each.id.startsWith("boot.")) && bootOrder(host),
    repairOf(view, group, cause.key, host));
}

function causeBody(view, cause, groups) {
  const chosen = el("div");
  let current = groups.find((group) => address().getAll("group").includes(group.key)) ?? groups[0];
  const severalLines = new Set(groups.map((group) => group.finding.line)).size > 1;
  function show() {
    for (const [tab, group] of drawn) tab.setAttribute("aria-pressed", group === current);
    chosen.replaceChildren(groupBody(view, cause, current));
  }
  const drawn = new Map();
  function tabFor(group) {
    const label = [
      el("b", number(group.shown.length)), " \u00d7 ", group.kind,
      severalLines && group.finding.line && el("span.quiet", `, line ${group.finding.line}`),
    ];
    const tab = button("", label, () => {
      remember({ group: toggled(toggled(address().getAll("group"), current.key, false), group.key, true) });
      current = group;
      show();
    });
    drawn.set(tab, group);
    return tab;
  }
  const tabs = paged("div.row.kinds", groups, 8, tabFor, (group) => group === current);
  show();
  return el("div.body", tabs, chosen);
}

function causeCard(view, { cause, groups, count }, opened) {
  const { finding } = groups[0];
  const oneLine = groups.every((group) => group.finding.line === finding.line);
  const summary = [
    hostCount(count),
    el("span",
      el("span.row", badge(cause.severity), code(".rule", cause.id), code(".quiet", oneLine ? placeOf(finding) : cause.path), means(groups[0])),
      el("span.preview", prose(finding.message, finding.quote))),
  ];
  const card = fold(`.card.cause.${cause.severity}`, summary, () => causeBody(view, cause, groups), opened().includes(cause.key));
  onToggle(card, (open) => {
    const keys = toggled(opened(), cause.key, open);
    // An empty value keeps the first card from opening by itself.
    remember({ cause: keys.length ? keys : "" });
  });
  return card;
}

function shownCauses(view, order) {
  const link = view.asked.get("link");
  const breaking = new Set([...view.hosts.values()].flatMap(brokenLinks).filter((each) => each.link === link).map((each) => each.finding));
  const isAsked = (group) => !link || [group.finding, ...group.symptoms].some((each) => each.link === link || breaking.has(each.id));
  const causes = view.report.causes.map((cause) => {
    const groups = narrowed(view, cause.groups.filter(isAsked), findingsOn).sort((a, b) => b.shown.length - a.shown.length);
    return { cause, groups, count: new Set(groups.flatMap((group) => group.shown)).size };
  });
  const bySeverity = (a, b) => SEVERITIES.indexOf(a.cause.severity) - SEVERITIES.indexOf(b.cause.severity);
  const byCount = (a, b) => b.count - a.count;
  const [first, second] = order === "hosts" ? [byCount, bySeverity] : [bySeverity, byCount];
  return causes.filter((each) => each.count).sort((a, b) => first(a, b) || second(a, b));
}

function orderChoice(order) {
  const select = el("select.push", Object.entries(ORDERS).map(([value, text]) => new Option(text, value, false, value === order)));
  select.id = "order";
  select.setAttribute("aria-label", "The order of the causes");
  select.addEventListener("change", () => {
    go({ order: select.value });
    byId("order").focus();
  });
  return select;
}

function causesSection(view) {
  const order = view.asked.get("order") === "hosts" ? "hosts" : "serious";
  const causes = shownCauses(view, order);
  if (!causes.length) return null;
  const opened = () => (address().has("cause") ? address().getAll("cause").filter(Boolean) : [causes[0].cause.key]);
  const cards = paged("div", causes, 30, (each) => causeCard(view, each, opened), (each) => opened().includes(each.cause.key));
  return section("causes", "Root causes", number(causes.length), cards, causes.length > 1 && orderChoice(order));
}
