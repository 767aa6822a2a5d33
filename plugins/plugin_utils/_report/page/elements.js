// Every element is made here. Strings only ever become text nodes, so a node's text cannot become markup.

const present = (children) => children.flat(Infinity).filter((each) => each || each === 0);

/** `spec` is a tag with classes, such as "span.badge.error". */
function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const child of present(children)) element.append(child);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

function button(spec, children, onClick) {
  const element = el(`button${spec}`, children);
  element.addEventListener("click", () => onClick(element));
  return element;
}

/** Its body is built when it is first opened. */
function fold(spec, summary, body, open = false) {
  const element = el(`details${spec}`, el("summary", summary), open && body());
  element.open = open;
  if (!open) element.addEventListener("toggle", () => element.append(body()), { once: true });
  return element;
}

/** Only for a change of state: a fold that is drawn open also gets the event. */
function onToggle(element, changed) {
  let open = element.open;
  element.addEventListener("toggle", () => open !== element.open && changed((open = element.open)));
}

/** Draws `step` items and those that are `wanted`, and more on request, so the page does not grow with the fleet. */
function paged(spec, items, step, draw, wanted = () => false) {
  const list = el(spec);
  const later = groupBy(items.slice(step), wanted);
  const waiting = later.get(false) ?? [];
  const more = button(".more", "", () => add(waiting.splice(0, step * 5)));
  function add(some) {
    more.remove();
    list.append(...some.map(draw));
    more.textContent = `${number(waiting.length)} more`;
    if (waiting.length) list.append(more);
  }
  add([...items.slice(0, step), ...(later.get(true) ?? [])]);
  return list;
}

/** An id or a path may go on to the next line only after a dot, a slash or an underscore. */
const breakable = (text) => (text ?? "").split(/(?<=[^./_][./_])(?=\D)/).map((part, at) => [at > 0 && el("wbr"), part]);
const code = (classes, text) => el(`code${classes}`, breakable(text));

function section(id, title, note, body, control) {
  const element = el("section", el("div.row.title", el("h2", title, note && el("span.quiet", note)), control), body);
  element.id = id;
  return element;
}

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const noun = (value, name) => (value === 1 ? name : `${name}s`);
const counted = (value, name) => `${number(value)} ${noun(value, name)}`;
const titled = (title, note, ...body) => el("div", el("h3", title, note && el("span.quiet", note)), body);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
