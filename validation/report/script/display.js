// The event display.

function projected(flat, project) {
  const points = [];
  for (let i = 0; i < flat.length; i += 3) points.push(project(flat[i], flat[i + 1], flat[i + 2]));
  return points;
}

function makeZoomable(view, home) {
  let box = home;
  const show = (next) => view.setAttribute("viewBox", (box = next).join(" "));
  const zoom = (event, factor) => {
    event.preventDefault();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(view.getScreenCTM().inverse());
    show([at.x + (box[0] - at.x) * factor, at.y + (box[1] - at.y) * factor, box[2] * factor, box[3] * factor]);
  };
  view.addEventListener("wheel", (event) => event.ctrlKey && zoom(event, event.deltaY > 0 ? 1.25 : 0.8));
  view.addEventListener("dblclick", (event) => (event.shiftKey ? show(home) : zoom(event, 0.5)));
  view.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    const { a, d } = view.getScreenCTM();
    show([box[0] - event.movementX / a, box[1] - event.movementY / d, box[2], box[3]]);
  });
  show(home);
}

function drawView(data, kinds, names, project, aspect) {
  const hits = projected(data.hits, project);
  const range = (i) => hits.reduce(([low, high], hit) => [Math.min(low, hit[i]), Math.max(high, hit[i])],
    hits.length > 0 ? [hits[0][i], hits[0][i]] : [0, 0]);
  const [[left, right], [top, bottom]] = [range(0), range(1)];
  const width = right - left + 1, height = bottom - top + 1;
  const view = svg("svg", { preserveAspectRatio: aspect, role: "img", "aria-label": names.join(" against ") },
    svg("path", { class: "hit", d: hits.map((hit) => `M${hit}h0`).join("") }),
    ...kinds.map((kind) =>
      svg("path", { class: kind, d: data.kinds[kind].lines.map((line) => "M" + projected(line, project).join("L")).join("") })));
  makeZoomable(view, [left - 0.03 * width, top - 0.03 * height, 1.06 * width, 1.06 * height]);
  const caption = `${names[0]} (${Math.round(-bottom)} to ${Math.round(-top)} mm) against ` +
    `${names[1]} (${Math.round(left)} to ${Math.round(right)} mm)`;
  return html("figure", {}, html("figcaption", {}, caption), view);
}

function drawDisplay({ label, data }) {
  const section = document.getElementById("display");
  const titles = {
    track: "tracks", matched: "matched tracks", refitted: "same hits, other fit", differing: "new, or with other hits",
    lost: `only in ${label}`, missed: "missed particles", fake: "fake tracks",
  };
  const kinds = Object.keys(titles).filter((kind) => kind in data.kinds);
  const toggle = (kind, title, total, shown) => {
    const box = html("input", { type: "checkbox", checked: "", name: kind });
    box.addEventListener("change", () => {
      for (const path of section.querySelectorAll(`path.${kind}`)) path.style.display = box.checked ? "" : "none";
    });
    return key(kind, html("label", {}, box, ` ${title}: ${total}${shown < total ? ` (${shown} shown)` : ""}`));
  };
  section.append(
    html("p", {}, `Event ${data.event}${data.frames > 1 ? `, readout frame ${data.frame} of ${data.frames}` : ""}. ` +
      "Double-click or Ctrl and the wheel zoom, dragging moves, and Shift with a double-click resets."),
    html("p", {}, toggle("hit", "hits", data.hit_total, data.hits.length / 3),
      ...kinds.map((kind) => toggle(kind, titles[kind], data.kinds[kind].total, data.kinds[kind].lines.length))),
    html("div", { class: "views" },
      drawView(data, kinds, ["y", "x"], (x, y) => [x, -y], "xMidYMid"),
      drawView(data, kinds, ["r", data.has_z ? "z" : "time × drift velocity"],
        (x, y, z) => [z, -Math.round(10 * Math.hypot(x, y)) / 10], "none")));
}
