// The boot order, drawn from left to right. The edge that closes a cycle runs back underneath.

const BOX = { height: 28, letter: 7, padding: 18, longestLabel: 34, columnGap: 38, rowGap: 14, loopGap: 16, margin: 4 };

function reaches(edges, from, to) {
  const seen = new Set([from]);
  for (const unit of seen) for (const edge of edges) if (edge.after === unit) seen.add(edge.unit);
  return seen.has(to);
}

/** Each cycle starts with its blamed edge. Adding those last makes them the ones that run back. */
function splitEdges(edges) {
  const forward = [];
  const back = [];
  for (const edge of [...edges].reverse()) (reaches(forward, edge.unit, edge.after) ? back : forward).push(edge);
  return { forward, back };
}

function columnsOf(units, forward) {
  const columns = new Map();
  function columnOf(unit) {
    if (!columns.has(unit)) {
      const earlier = forward.filter((edge) => edge.unit === unit).map((edge) => columnOf(edge.after));
      columns.set(unit, Math.max(-1, ...earlier) + 1);
    }
    return columns.get(unit);
  }
  units.forEach(columnOf);
  return columns;
}

function labelOf(unit) {
  const name = unit.replace(/\.service$/, "");
  return name.length > BOX.longestLabel ? `${name.slice(0, BOX.longestLabel - 1)}\u2026` : name;
}

/** An edge gets an empty slot in each column that it crosses, so that it never runs through a box. */
function slotsOf(order, forward) {
  const looped = new Set(order.edges.filter((edge) => edge.cycle).map((edge) => edge.unit));
  const boxes = new Map();
  for (const [unit, column] of columnsOf(order.units, forward)) {
    boxes.set(unit, { unit, column, cycle: looped.has(unit), earlier: [] });
  }
  const routes = forward.map((edge) => {
    const slots = [boxes.get(edge.after)];
    const last = boxes.get(edge.unit);
    for (let column = slots[0].column + 1; column < last.column; column++) {
      slots.push({ column, cycle: edge.cycle, earlier: [slots.at(-1)] });
    }
    last.earlier.push(slots.at(-1));
    return { edge, slots: [...slots, last] };
  });
  return { boxes, routes, slots: [...new Set([...boxes.values(), ...routes.flatMap((route) => route.slots)])] };
}

/** Gives each slot `x`, `y` and `width`. A cycle's slots lie on the bottom row, next to the edge that runs back. */
function place(slots) {
  const columns = [...groupBy(slots, (slot) => slot.column)].sort(([a], [b]) => a - b).map(([, column]) => column);
  const rows = Math.max(...columns.map((column) => column.length));
  const pull = (slot) => slot.earlier.reduce((sum, each) => sum + each.y, 0) / (slot.earlier.length || 1);
  let x = BOX.margin;
  for (const column of columns) {
    column.sort((a, b) => a.cycle - b.cycle || pull(a) - pull(b));
    const width = Math.max(...column.map((slot) => labelOf(slot.unit ?? "").length)) * BOX.letter + BOX.padding;
    const top = (rows - column.length) / (column.at(-1).cycle ? 1 : 2);
    column.forEach((slot, row) => {
      Object.assign(slot, { x, width, y: BOX.margin + BOX.height / 2 + (top + row) * (BOX.height + BOX.rowGap) });
    });
    x += width + BOX.columnGap;
  }
  return { width: x - BOX.columnGap + BOX.margin, height: rows * (BOX.height + BOX.rowGap) - BOX.rowGap + 2 * BOX.margin };
}

const through = (edge) => (edge.via.length ? `, through ${edge.via.join(", ")}` : "");

function arrow(edge, classes, path, head) {
  return svg("g", { class: `edge ${edge.cycle ? "cycle" : ""} ${classes}` },
    svg("title", {}, `${edge.unit} starts after ${edge.after}${through(edge)}: ${edge.origin}`),
    svg("path", { d: path }),
    svg("polygon", { points: head.join(" ") }));
}

function forwardArrow({ edge, slots }) {
  const steps = slots.slice(1).map((to, at) => {
    const middle = to.x - BOX.columnGap / 2 - 3;
    return `C${middle},${slots[at].y} ${middle},${to.y} ${to.x - 7},${to.y}` + (to.unit ? "" : `H${to.x + to.width}`);
  });
  const { x, y } = slots.at(-1);
  return arrow(edge, "", `M${slots[0].x + slots[0].width},${slots[0].y}${steps.join("")}`, [x, y, x - 8, y - 4, x - 8, y + 4]);
}

function backArrow(edge, boxes, depth) {
  const foot = (box) => [box.x + box.width / 2, box.y + BOX.height / 2];
  const [[fromX, fromY], [x, y]] = [foot(boxes.get(edge.after)), foot(boxes.get(edge.unit))];
  return arrow(edge, "blamed", `M${fromX},${fromY}V${depth}H${x}V${y + 8}`, [x, y, x - 5, y + 9, x + 5, y + 9]);
}

function drawBox({ unit, cycle, x, y, width }) {
  return svg("g", { class: `unit ${cycle ? "cycle" : ""}` },
    svg("title", {}, unit),
    svg("rect", { x, y: y - BOX.height / 2, width, height: BOX.height, rx: 6 }),
    svg("text", { x: x + width / 2, y: y + 4 }, labelOf(unit)));
}

function bootOrder(host) {
  const order = host.boot_order;
  if (!order?.edges?.length) return null;
  const { forward, back } = splitEdges(order.edges);
  const { boxes, routes, slots } = slotsOf(order, forward);
  const { width, height } = place(slots);
  const cycle = order.edges.filter((edge) => edge.cycle);
  const size = { width, height: height + (back.length ? (back.length + 0.5) * BOX.loopGap : 0) };
  const picture = svg("svg", { ...size, viewBox: `0 0 ${size.width} ${size.height}`, role: "img", "aria-label": "The boot order" },
    routes.map(forwardArrow),
    back.map((edge, at) => backArrow(edge, boxes, height + (at + 1) * BOX.loopGap)),
    [...boxes.values()].map(drawBox));
  const step = (edge) =>
    el("li", el("b", breakable(edge.unit)), " starts after ", el("b", breakable(edge.after)), through(edge), ": ", code("", edge.origin));
  const others = order.edges.filter((edge) => !edge.cycle);
  return titled("Boot order", `on ${host.name}`,
    el("div.well.stack.tight",
      el("div.boot", picture, el("p.quiet", "Each arrow points to a unit that starts later. Grey ones do no harm.")),
      cycle.length > 0 && el("div.ring", el("p", el("b", "The cycle, in red: "), "each unit waits for the next."), el("ol.edges", cycle.map(step))),
      others.length > 0 && fold(".harmless", "Where each order is set", () => el("ul.edges", others.map(step)))));
}
