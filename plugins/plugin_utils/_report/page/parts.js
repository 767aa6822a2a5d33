// The pieces that a cause and a host both show.

const DISRUPTIONS = { none: "no disruption", restart: "needs a restart", drain: "needs a drain", reboot: "needs a reboot" };

const placeOf = (finding) => [finding.path, finding.line].filter(Boolean).join(":");
const badge = (tone, text = tone) => el(`span.badge.${tone}`, text);
const means = ({ finding, symptoms, disruption }) => [
  el("span.tag.push",
    finding.repairable ? "repairable" : symptoms.some((each) => each.repairable) ? "symptom repairable" : "repair by hand"),
  DISRUPTIONS[disruption] && el("span.tag", DISRUPTIONS[disruption]),
];

const hostCount = (value) => el("span.count", el("b", number(value)), " ", el("span.quiet", noun(value, "host")));
const hostNames = (names, cause) => paged("div.row", names, 10, (name) => hostLink(name, cause));

/** The entries that still have a host to show, each with those hosts as `shown`. `valuesOf` gives what is searched. */
function narrowed(view, entries, valuesOf) {
  const isShown = (host, entry) => host && view.picks(host, () => valuesOf(host, entry));
  const kept = entries.map((entry) => ({ ...entry, shown: entry.hosts.filter((name) => isShown(view.hosts.get(name), entry)) }));
  return kept.filter((entry) => entry.shown.length);
}

const ownWords = (quote) => el("samp", quote);

/** Backticks are ours and mark code, except within `quote`, where they are the program's. */
function prose(text, quote) {
  const ours = (part) => part.split(/`([^`]+)`/).map((each, at) => (at % 2 ? code("", each) : each));
  const at = quote ? text.indexOf(quote) : -1;
  if (at < 0) return ours(text);
  return [ours(text.slice(0, at).replace(/"$/, "")), ownWords(quote), ours(text.slice(at + quote.length).replace(/^"\.?/, ""))];
}

function findingBlock(finding, headed = true) {
  return el(`div.finding.stack.tight${finding.caused_by ? ".symptom" : ""}`,
    headed && el("div.row",
      finding.caused_by && el("span.quiet", "leads to"),
      badge(finding.severity), code(".rule", finding.id), code(".quiet", placeOf(finding))),
    el("p", prose(finding.message, finding.quote)),
    finding.expires
      ? el("p", el("b", `Waived until ${finding.expires}: `), finding.reason)
      : el("p", el("b", "To do: "), prose(finding.remedy)));
}

function chainOf(host, side, name, tone) {
  const { version, cgroup_driver: driver } = host.node[side];
  const step = (spec, label, ...text) => el(spec, el("span", label), el("code", text));
  const later = { running: "running now", after_restart: "after restart", after_reboot: "after reboot" };
  return el("div.well.side",
    el("div.row", el("b", name), el("span.quiet", version), el(`span.push.badge.${tone}`, driver.value ?? "unknown")),
    el("ol.chain", (host.reads?.[side] ?? []).map((file) => step("li.quiet", file.role, breakable(file.path)))),
    el("ol.chain",
      [...driver.overridden].reverse().map((loser) => step("li", "overridden", el("s", loser.value), " ", breakable(loser.origin))),
      step("li.wins", driver.value ? "wins" : "", el("b", driver.value), " ", breakable(driver.origin)),
      Object.keys(later)
        .filter((key) => driver[key] && driver[key] !== driver.value)
        .map((key) => step("li.wins", later[key], el("b", driver[key])))));
}

function origins(host) {
  const [runtime, kubelet] = [host.node?.runtime, host.node?.kubelet];
  if (!runtime?.cgroup_driver || !kubelet?.cgroup_driver) return null;
  const [ours, theirs] = [runtime.cgroup_driver.value, kubelet.cgroup_driver.value];
  const tone = !ours || !theirs ? "incomplete" : ours === theirs ? "healthy" : "error";
  return titled("Where each cgroup driver comes from", `on ${host.name}`,
    el("div.pair", chainOf(host, "runtime", runtime.name ?? "no known runtime", tone), chainOf(host, "kubelet", "kubelet", tone)));
}
