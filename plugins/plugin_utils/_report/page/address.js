// The view lives in the address, after the #, so that it survives a reload, Back and a shared link, also from a file.

const FILTERS = ["q", "status", "kind", "link", "host"];
const OPENED = ["cause", "group", "open"];

const address = () => new URLSearchParams(location.hash.slice(1));

/** The present address with `changes`, each a value, a list of values, or null to remove it. */
function addressWith(changes) {
  const next = address();
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    for (const each of [value ?? []].flat()) next.append(name, each);
  }
  return `#${next}`;
}

const without = (names) => Object.fromEntries(names.map((name) => [name, null]));

/** Writes what is on the page already, so nothing is drawn again. */
function remember(changes, replace = false) {
  const next = addressWith(changes);
  if (next !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", next);
}

const toggled = (values, value, on) => [...values.filter((each) => each !== value), ...(on ? [value] : [])];

function anchor(spec, changes, ...children) {
  const element = el(`a${spec}`, children);
  // Cards open and close after the link is drawn, so its target is worked out again at the last moment.
  const aim = () => (element.href = addressWith(changes));
  aim();
  for (const event of ["pointerdown", "focus"]) element.addEventListener(event, aim);
  return element;
}

/** Choosing a host drops the other filters, which could hide it. Back brings them back. */
const hostLink = (name, cause = null) => anchor(".name", { ...without([...FILTERS, ...OPENED]), host: name, cause }, name);
const clearLink = (names, text) => anchor(".clear", without([...names, ...OPENED]), text);
