// The heading, the filters, and drawing the sections again when the address changes.

const report = JSON.parse(byId("data").textContent);
const allHosts = report.hosts.map((host) => Object.fromEntries(Object.entries(host).map(([key, at]) => [key, report.pool[at]])));
const inLowerCase = (key) => new Set(allHosts.map((host) => host[key]?.toLowerCase()).filter(Boolean));
const fleet = { hosts: allHosts, names: inLowerCase("name"), kinds: inLowerCase("kind"), labels: report.labels };

function nothingShown({ asked, found }) {
  const hidden = asked.get("q") && found.length;
  return el("section.empty",
    el("h2", hidden ? `The search finds ${counted(found.length, "host")}, but the other filters hide ${found.length === 1 ? "it" : "them"}.` : "No host matches."),
    hidden ? clearLink(FILTERS.filter((name) => name !== "q"), "Clear the other filters") : clearLink(FILTERS, "Show all hosts"));
}

function drawFilters({ asked, hosts }) {
  if (byId("search").value !== (asked.get("q") ?? "")) byId("search").value = asked.get("q") ?? "";
  byId("kind").value = asked.get("kind") ?? "";
  for (const tile of byId("statuses").children) tile.setAttribute("aria-pressed", asked.getAll("status").includes(tile.value));
  const narrowing = [asked.get("host") && `only ${asked.get("host")}`, asked.get("link") && `broken at ${linkName(asked.get("link"))}`];
  const text = [`${number(hosts.size)} of ${counted(allHosts.length, "host")}`, ...narrowing.filter(Boolean)].join(", ");
  const isFiltered = FILTERS.some((name) => asked.get(name));
  byId("matches").textContent = isFiltered ? text : "";
  byId("clear").replaceChildren(...(isFiltered ? [clearLink(FILTERS, "Clear the filters")] : []));
}

function draw() {
  const view = viewOf(report, fleet, address());
  // One host's own chain is what its reader came for, unless a cause led there.
  const sections = view.hosts.size === 1 && !view.asked.get("cause")
    ? [readinessSection, hostsSection, causesSection, gapsSection, outliersSection]
    : [readinessSection, causesSection, gapsSection, outliersSection, hostsSection];
  byId("sections").replaceChildren(...(view.hosts.size ? present(sections.map((each) => each(view))) : [nothingShown(view)]));
  drawFilters(view);
}

function go(changes, replace = false) {
  remember({ ...without(OPENED), ...changes }, replace);
  draw();
}

function drawAndReveal() {
  draw();
  const asked = address();
  const opened = asked.get("open") ? ".host[open]" : asked.get("cause") ? ".cause[open]" : asked.get("host") ? ".filters" : null;
  if (opened) [...document.querySelectorAll(opened)].at(-1)?.scrollIntoView();
}

function statusButton(status) {
  const count = allHosts.filter((host) => hasStatus(host, status)).length;
  const overlaps = count !== report.summary[status];
  const tile = button(`.${status}`, [el("b", number(count)), report.labels[status], overlaps && ", of any status"], () => {
    const chosen = address().getAll("status");
    go({ status: toggled(chosen, status, !chosen.includes(status)) });
  });
  tile.value = status;
  tile.disabled = !count;
  return tile;
}

/** Green only when every host is healthy, whatever `fail_on` lets pass. */
function verdict({ hosts, healthy, failing, error, unreachable, failed }) {
  const of = (value, one, many) => `${number(value)} of ${counted(hosts, "host")} ${value === 1 ? one : many}`;
  if (failing) return ["error", of(failing, "fails", "fail")];
  if (healthy === hosts) return ["healthy", hosts === 1 ? "The host is healthy" : `All ${number(hosts)} hosts are healthy`];
  return [error + unreachable + failed ? "error" : "warning", `${of(hosts - healthy, "needs", "need")} a look`];
}

function drawHeading() {
  document.title = byId("title").textContent = report.title;
  const time = report.created.replace("T", " ").replace(/:\d\dZ$/, " UTC");
  byId("subtitle").textContent = `${counted(allHosts.length, "host")} \u00b7 ${time} \u00b7 nodeready_fail_on=${report.fail_on}`;
  [byId("verdict").className, byId("verdict").textContent] = verdict(report.summary);
  const statuses = Object.keys(report.labels);
  byId("statuses").append(...statuses.map(statusButton));
  for (const status of statuses.filter((each) => report.summary[each])) {
    byId("bar").appendChild(el(`span.${status}`)).style.flexGrow = report.summary[status];
  }
  const kinds = [...groupBy(allHosts.filter((host) => host.kind), (host) => host.kind)];
  for (const [kind, hosts] of kinds.sort(([, a], [, b]) => b.length - a.length)) {
    byId("kind").append(new Option(`${kind} (${number(hosts.length)})`, kind));
  }
}

drawHeading();
drawAndReveal();
addEventListener("hashchange", drawAndReveal);
// One search is one step for Back, however many keys it took.
let typedAt = null;
byId("search").addEventListener("input", () => {
  go({ q: byId("search").value || null, host: null }, typedAt === location.hash);
  typedAt = location.hash;
});
byId("kind").addEventListener("change", () => go({ kind: byId("kind").value || null }));
