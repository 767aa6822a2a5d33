// The links between a boot and a running pod: for the fleet, and for one host.

const LINK_STATES = {
  proved: ["healthy", "\u2713"], predicted: ["info", "\u2248"], later: ["info", "\u2026"], failed: ["error", "\u2717"], unknown: ["warning", "?"],
};
const linkName = (link) => link.replaceAll("_", " ");
const firstBroken = (host) => brokenLinks(host).find((each) => each.state === "failed") ?? brokenLinks(host)[0];

function linkTile(view, link, entries) {
  const states = groupBy(entries, (each) => each.state);
  const count = (state) => states.get(state)?.length ?? 0;
  const chosen = view.asked.get("link") === link;
  const content = [
    el("span.label", linkName(link)),
    el("span", el("b", number(count("failed"))), count("failed") === 1 ? " fails" : " fail"),
    count("unknown") > 0 && el("span.state", `${number(count("unknown"))} unknown`),
    ["proved", "predicted", "later"].filter(count).map((state) => el("span.quiet", `${number(count(state))} ${state}`)),
  ];
  const spec = `.tile.${LINK_STATES[["failed", "unknown", "proved"].find(count) ?? "predicted"][0]}`;
  if (!chosen && !count("failed") && !count("unknown")) return el("li", el(`div${spec}`, content));
  const tile = anchor(spec, { ...without(OPENED), link: chosen ? null : link }, content);
  tile.setAttribute("aria-current", chosen);
  return el("li", tile);
}

function readinessSection(view) {
  const byLink = groupBy(view.atAnyLink.flatMap((host) => host.readiness ?? []), (each) => each.link);
  const links = view.report.links.filter((link) => byLink.has(link));
  if (!links.length || view.atAnyLink.length < 2) return null;
  const note = "how many hosts fail at each link, from the boot to a running pod";
  return section("readiness", "Readiness", note, el("ol.links", links.map((link) => linkTile(view, link, byLink.get(link)))));
}

function brokenLink(host, link) {
  const finding = host.findings.find((each) => each.id === link.finding);
  const related = host.findings.filter((each) => each.link === link.link || (finding && each.caused_by === finding.id));
  const quote = [finding, ...related].find((each) => each?.quote)?.quote;
  const evidence = link.evidence.replace(`${link.finding}: `, "");
  return el(`div.well.broken.stack.tight.${LINK_STATES[link.state][0]}`,
    el("p", el("b", `${link.state === "failed" ? "The first broken link" : "Not proved"}: ${linkName(link.link)}`), " ", finding && code(".quiet", placeOf(finding))),
    el("p", prose(evidence, quote)),
    quote && !evidence.includes(quote) && el("p", "The program's own words:", ownWords(quote)));
}

function hostReadiness(host) {
  if (!host.readiness?.length) return null;
  const first = firstBroken(host);
  const step = (each) => {
    const [tone, mark] = LINK_STATES[each.state] ?? LINK_STATES.later;
    return el(`li.tile.${tone}${each === first ? ".first" : ""}`, el("span.label", linkName(each.link)), el("span.state", `${mark} ${each.state}`));
  };
  const evidence = () => el("dl", host.readiness.map((each) => [el("dt", linkName(each.link)), el("dd", prose(each.evidence))]));
  return titled("Readiness", host.node?.booted === false && "a prediction from files, since nothing ran",
    el("div.stack.tight", el("ol.links", host.readiness.map(step)), first && brokenLink(host, first), fold("", "The evidence for each link", evidence)));
}
