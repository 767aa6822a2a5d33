// Which hosts, and which of their findings, the address asks for.

// Hosts share their values, so each value's text is worked out once.
const searchable = new WeakMap();
function textOf(value) {
  if (typeof value !== "object") return typeof value === "boolean" ? "" : String(value ?? "").toLowerCase().replaceAll("`", "");
  if (value === null) return "";
  if (!searchable.has(value)) {
    const printed = value.remedy === undefined ? [] : [placeOf(value), value.repairable && "repairable", DISRUPTIONS[value.disruption]];
    searchable.set(value, [...Object.values(value), ...printed].map(textOf).join("\n"));
  }
  return searchable.get(value);
}

/** A version or a line number is matched whole: 1.2 is not in 1.29, nor :2 in :21. */
function finder(word) {
  const before = /^\d+\./.test(word) ? "(?<![\\d.])" : "";
  const after = /[.:]\d+$/.test(word) ? "(?!\\d)" : "";
  const pattern = new RegExp(before + word.replace(/[^\w]/g, "\\$&") + after);
  const answers = new Map();
  return (value) => answers.get(value) ?? answers.set(value, pattern.test(textOf(value))).get(value);
}

/** Each term says whether a host itself is meant, and whether a value holds the word. */
function termsOf(query, fleet) {
  const whole = query.trim().toLowerCase().replaceAll("`", "");
  const exactly = (key, text) => ({ isAbout: (host) => host[key]?.toLowerCase() === text, isIn: () => false });
  if (fleet.names.has(whole)) return [exactly("name", whole)];
  if (fleet.kinds.has(whole)) return [exactly("kind", whole)];
  return whole.split(/\s+/).filter(Boolean).map((word) => {
    if (fleet.names.has(word)) return exactly("name", word);
    const isIn = finder(word);
    const facts = ({ name, kind, status, node }) =>
      [name, kind, fleet.labels[status], node?.layout, node?.runtime?.version, node?.kubelet?.version];
    return { isAbout: (host) => facts(host).some(isIn), isIn };
  });
}

// A host with an error may have checks that did not run, too.
const hasStatus = (host, status) => (status === "incomplete" ? !host.checked || host.status === status : host.status === status);
const brokenLinks = (host) => (host.readiness ?? []).filter((each) => ["failed", "unknown"].includes(each.state));

function viewOf(report, fleet, asked) {
  const terms = termsOf(asked.get("q") ?? "", fleet);
  const [statuses, kind, link, name] = [asked.getAll("status"), asked.get("kind"), asked.get("link"), asked.get("host")];
  const parts = (host) => [host.reason, host.findings, host.waived, host.unknown, host.node, host.reads, host.readiness];
  const found = fleet.hosts.filter((host) => terms.every((term) => term.isAbout(host) || parts(host).some(term.isIn)));
  const atAnyLink = found.filter((host) =>
    (!name || host.name === name) && (!kind || host.kind === kind) && (!statuses.length || statuses.some((each) => hasStatus(host, each))));
  const shown = atAnyLink.filter((host) => !link || brokenLinks(host).some((each) => each.link === link));
  /** Words that describe the host show all that it has. Other words pick among its findings. */
  function picks(host, valuesOf) {
    const picking = terms.filter((term) => !term.isAbout(host));
    return !picking.length || picking.some((term) => valuesOf().some(term.isIn));
  }
  return { report, asked, found, atAnyLink, hosts: new Map(shown.map((host) => [host.name, host])), picks };
}
