// A line of writing whose points each belong to a letter. Changes stay here until they are saved.
const COLOURS = ["#2f8fd6", "#e06a10", "#0fa37a", "#c86fa6", "currentColor"];
const [HEIGHT, MARGIN, BRUSH] = [104, 8, 14]; // pixels
const SVG = "http://www.w3.org/2000/svg";
// Saving one line draws the page again, which must not cost the others their unsaved changes.
const shared = (window.inkatlasCuts ??= { drafts: new Map(), roots: [] });

export default function ({ data, parentElement, setTriggerValue }) {
  const one = (selector) => parentElement.querySelector(selector);
  const [root, svg, form] = [one(".line"), one("svg"), one("form")];
  if (root.ready) return;
  root.ready = true;
  const { points, labels, words } = data;
  const lifts = new Set(data.lifts);
  let stroke = -1;
  const strokes = points.map((_, i) => (stroke += lifts.has(i)));
  const where = (test) => points.flatMap((_, i) => (test(i) ? [i] : []));
  let [owners, kept, chosen] = shared.drafts.get(data.key) ?? [[...data.owners], [...data.kept], null];
  shared.roots = [...shared.roots.filter((each) => each.isConnected), root];

  const [wide, high] = data.size;
  const zoom = Math.min(HEIGHT / high, 1400 / wide);
  const pad = MARGIN / zoom;
  svg.setAttribute("viewBox", [-pad, -pad, wide + 2 * pad, high + 2 * pad].join(" "));
  svg.style.setProperty("--width", `${zoom * wide + 2 * MARGIN}px`);
  svg.ariaLabel = data.text;
  one(".source").textContent = data.source;
  root.classList.toggle("locked", data.locked);

  const paths = labels.map(() => svg.appendChild(document.createElementNS(SVG, "path")));
  const letters = labels.map((label, letter) => {
    if (words[letter] !== words[letter - 1]) one(".letters").append(document.createElement("span"));
    const button = one(".letters").lastChild.appendChild(document.createElement("button"));
    button.textContent = label || "∅";
    button.disabled = data.locked;
    button.onclick = () => {
      choose(letter);
      paths[letter].scrollIntoView({ block: "nearest", inline: "nearest" });
    };
    for (const each of [button, paths[letter]]) each.style.setProperty("--colour", COLOURS[letter % COLOURS.length]);
    return button;
  });

  function draw() {
    shared.drafts.set(data.key, [owners, kept, chosen]);
    const drawn = labels.map(() => "");
    points.forEach((point, i) => {
      const fresh = lifts.has(i) || owners[i - 1] !== owners[i];
      drawn[owners[i]] += fresh ? `M${points[lifts.has(i) ? i : i - 1]}L${point}` : `L${point}`;
    });
    letters.forEach((button, letter) => {
      paths[letter].setAttribute("d", drawn[letter]);
      paths[letter].classList.toggle("chosen", letter === chosen);
      for (const each of [button, paths[letter]]) each.classList.toggle("doubtful", !kept[letter]);
      button.classList.toggle("inkless", !drawn[letter]);
      button.ariaPressed = letter === chosen;
      button.ariaLabel = (labels[letter] || "Ink without a letter") + (kept[letter] ? "" : ", doubtful");
      button.title = labels[letter] ? "" : "Ink that the text does not account for";
      button.tabIndex = letter === (chosen ?? Math.max(kept.indexOf(false), 0)) ? 0 : -1;
    });
    root.classList.toggle("editing", chosen !== null);
    one(".tools").hidden = chosen === null;
    one("[data-do=keep]").textContent = kept[chosen] ? "Leave it out" : "Accept it";
    one("[data-do=accept]").hidden = labels.every((label, letter) => kept[letter] || !label);
  }

  function choose(letter) {
    [chosen, form.hidden] = [letter, true];
    draw();
  }

  // A letter that has been corrected has been looked at, and so has the one that gave way.
  function give(places, letter = chosen) {
    for (const i of places.filter((i) => i in owners && owners[i] !== letter)) {
      for (const each of [owners[i], letter]) kept[each] = labels[each] !== "";
      owners[i] = letter;
    }
    draw();
  }

  const span = (a, b) => where((i) => i >= Math.min(a, b) && i <= Math.max(a, b));
  const gap = (i, [x, y]) => Math.hypot(points[i][0] - x, points[i][1] - y);
  const nearest = (places, to) => places.reduce((best, i) => (gap(i, to) < gap(best, to) ? i : best), places[0]);
  const step = (own) => Math.max(Math.round(own.length / 12), 1);

  const strokeOf = (at) => where((i) => strokes[i] === strokes[at]);
  const length = (places) => places.reduce((sum, i) => sum + (lifts.has(i) ? 0 : gap(i, points[i - 1])), 0);

  // A whole stroke that is the lesser part of its letter, or that has no letter.
  function isMark(at) {
    const [stroke, owner] = [strokeOf(at), owners[at]];
    const lesser = 2 * length(stroke) < length(where((i) => owners[i] === owner));
    return owner !== chosen && stroke.every((i) => owners[i] === owner) && (lesser || !labels[owner]);
  }

  function send(change) {
    shared.drafts.delete(data.key);
    setTriggerValue("change", change);
    const top = (each) => each.getBoundingClientRect().top;
    const others = shared.roots.filter((each) => each.isConnected && each !== root).sort((a, b) => top(a) - top(b));
    const next = others.find((each) => top(each) > top(root)) ?? others.at(-1);
    next?.querySelector(".letters [tabindex='0']").focus({ preventScroll: true });
  }

  function under(event, near = () => true) {
    const matrix = svg.getScreenCTM();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix.inverse());
    const i = nearest(where(near), [x, y]);
    return i !== undefined && gap(i, [x, y]) * matrix.a < BRUSH ? i : null;
  }

  let [pressed, last] = [null, null];
  svg.onpointerdown = (event) => {
    if (data.locked || event.button !== 0) return;
    const i = under(event);
    if (chosen === null) return i === null || choose(owners[i]);
    svg.setPointerCapture(event.pointerId);
    [pressed, last] = [{ x: event.clientX, y: event.clientY, dragged: false }, i];
  };
  svg.onpointermove = (event) => {
    if (!pressed || !(pressed.dragged ||= Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > 4)) return;
    // Where lines cross, it stays on the one that it was following.
    const along = last === null ? null : under(event, (i) => strokes[i] === strokes[last] && Math.abs(i - last) < 10);
    const i = along ?? under(event);
    if (i !== null) give(span(along === null ? i : last, i));
    last = i;
  };
  svg.onpointercancel = () => (pressed = null);
  svg.onpointerup = () => {
    if (pressed && !pressed.dragged && last !== null) {
      const own = where((i) => strokes[i] === strokes[last] && owners[i] === chosen);
      if (isMark(last)) give(strokeOf(last));
      else if (own.length && Math.abs(owners[last] - chosen) === 1) give(span(last, last < own[0] ? own[0] : own.at(-1)));
      else choose(owners[last]);
    }
    pressed = null;
  };

  const actions = {
    earlier(own) {
      const start = own[0] ?? owners.findIndex((owner) => owner > chosen);
      give(span(start - step(own), start - 1));
    },
    later(own) {
      if (own[0] > 0) give(own.slice(0, step(own)), owners[own[0] - 1]);
    },
    mark(own) {
      if (own.length) give(strokeOf(nearest(data.lifts.filter(isMark), points[own[own.length >> 1]])));
    },
    keep() {
      kept[chosen] = !kept[chosen];
      draw();
    },
    cancel() {
      [owners, kept] = [[...data.owners], [...data.kept]];
      choose(null);
      one(".letters [tabindex='0']").focus();
    },
    save: () => (`${[owners, kept]}` === `${[data.owners, data.kept]}` ? actions.cancel() : send({ owners, kept })),
    accept: () => send({ owners, kept: labels.map(Boolean) }),
    retype() {
      actions.cancel();
      form.hidden = false;
      form.elements[0].value = data.text;
      form.elements[0].focus();
    },
  };
  root.onclick = ({ target }) => actions[target.dataset.do]?.(where((i) => owners[i] === chosen));
  root.onkeydown = (event) => {
    if (event.key === "Escape") return actions.cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return actions.save();
    const next = letters[letters.indexOf(event.target) + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (!next || !letters.includes(event.target)) return;
    next.click();
    next.focus();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    send({ text: form.elements[0].value });
  };
  draw();
}
