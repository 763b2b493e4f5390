// A canvas for mouse, finger and stylus. A point is [x, y, seconds, pressure], on a square of 1000.
//
// Without `data.prompts` it reports its strokes after every change. With them it asks for each
// prompt in turn, and keeps reporting a finished drawing until the server says that it is saved.
// What is not saved yet waits in the tab's storage, so it outlasts a reload or another page.
//
// By keyboard, the arrows move a pen, and Space puts it down or lifts it.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 40;
const RETRY_MS = 3000;
const STORED = "inkatlas-unsaved";
const PALM_PIXELS = 90; // A wider contact is no fingertip.
const REST_MS = 600; // A touch that stays put for longer is no dot,
const STILL = 25; // and this far still counts as staying put.
const PEN_MS = 1200; // Touches this close in time to a pen are its hand.

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".canvas");
  root.pad ??= new Pad(root);
  root.pad.update(data, setStateValue);
}

class Pad {
  strokes = [];
  down = new Map(); // strokes under way, by pointer
  penSeen = -Infinity;
  unsaved = [];
  prompt = 0;
  nib = [500, 500];

  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.paper = this.find("svg");
    const listen = (name, act) => this.paper.addEventListener(name, act, { passive: false });
    listen("pointerdown", (event) => this.start(event));
    listen("pointermove", (event) => this.move(event));
    listen("pointerup", (event) => this.end(event));
    listen("pointercancel", (event) => this.drop(this.down.get(event.pointerId)));
    listen("keydown", (event) => this.type(event));
    listen("keyup", (event) => event.key === "Tab" && this.paper.classList.add("typed"));
    listen("blur", () => this.lift());
    // iOS would take the second of two quick strokes for a double tap, and swallow it.
    for (const name of ["touchstart", "contextmenu"]) listen(name, (event) => event.preventDefault());
    for (const name of ["undo", "clear", "skip", "stop", "next"]) this.find(`.${name}`).onclick = () => this[name]();
    root.onkeydown = (event) => {
      if (event.key === "z" && (event.ctrlKey || event.metaKey)) this.undo();
      if (event.key === "Escape") this.clear();
      if (event.key === "Enter" && event.target === this.paper) this.next();
    };
  }

  update(data, report) {
    const fresh = !this.report;
    if (fresh) this.restore(data);
    this.report = report;
    this.prompts = data.prompts;
    this.find(".guess").textContent = data.guess ?? "";
    this.unsaved = this.unsaved.filter((drawing) => drawing.prompt >= data.saved);
    if (fresh) this.send();
    if (this.prompt < data.saved) this.prompt = data.saved; // Another tab has moved on.
    this.show();
  }

  restore(data) {
    this.name = data.name;
    const stored = data.name && JSON.parse(sessionStorage.getItem(STORED));
    const kept = stored?.name && stored.name === data.name && stored.prompt >= data.saved ? stored : {};
    this.prompt = kept.prompt ?? data.saved ?? 0;
    this.unsaved = kept.unsaved ?? [];
    const strokes = kept.strokes ?? data.strokes?.map((points) => ({ points })) ?? [];
    this.strokes = strokes.map((stroke) => this.paint(stroke));
  }

  remember() {
    const { name, prompt, unsaved } = this;
    const strokes = this.strokes.map(({ points, device }) => ({ points, device, ended: -1e9 }));
    sessionStorage.setItem(STORED, JSON.stringify({ name, prompt, unsaved, strokes }));
  }

  type(event) {
    if (event.key !== " " && !(event.key in ARROWS)) return;
    event.preventDefault();
    this.paper.classList.add("typed");
    if (event.key !== " ") {
      this.nib = this.nib.map((at, axis) => Math.min(Math.max(at + KEY_STEP * ARROWS[event.key][axis], 20), 980));
    } else if (this.down.has("keys")) return this.lift();
    else this.down.set("keys", { id: "keys", device: "keyboard", points: [] });
    const stroke = this.down.get("keys");
    stroke?.points.push([...this.nib, (performance.timeOrigin + event.timeStamp) / 1000, null]);
    if (stroke) this.paint(stroke);
    this.show();
  }

  lift() {
    const stroke = this.down.get("keys");
    if (!this.down.delete("keys")) return;
    this.strokes.push(stroke);
    this.changed();
  }

  start(event) {
    if (event.button !== 0) return;
    event.preventDefault();
    const device = event.pointerType;
    if (device === "pen") this.penArrived(event.timeStamp);
    if (device === "touch" && this.isPalm(event)) return;
    this.paper.classList.remove("typed");
    this.paper.focus({ preventScroll: true });
    this.paper.setPointerCapture(event.pointerId);
    const stroke = { id: event.pointerId, device, began: event.timeStamp, points: [] };
    for (const other of this.down.values()) other.crowded = true;
    this.down.set(stroke.id, stroke);
    this.extend(stroke, [event]);
    this.show();
  }

  move(event) {
    if (event.pointerType === "pen") this.penSeen = event.timeStamp;
    const stroke = this.down.get(event.pointerId);
    if (stroke?.device === "touch" && this.isPalm(event)) return this.drop(stroke);
    const events = event.getCoalescedEvents?.() ?? []; // It is missing on plain HTTP.
    if (stroke) this.extend(stroke, events.length ? events : [event]);
  }

  end(event) {
    if (event.pointerType === "pen") this.penSeen = event.timeStamp;
    const stroke = this.down.get(event.pointerId);
    if (!stroke) return;
    const [[x0, y0]] = stroke.points;
    const still = stroke.points.every(([x, y]) => Math.hypot(x - x0, y - y0) < STILL);
    const rested = event.timeStamp - stroke.began > REST_MS || stroke.crowded;
    if (stroke.device === "touch" && still && rested) return this.drop(stroke);
    this.down.delete(stroke.id);
    stroke.ended = event.timeStamp;
    this.strokes.push(stroke);
    this.changed();
  }

  isPalm(event) {
    const penDown = [...this.down.values()].some((stroke) => stroke.device === "pen");
    const wide = Math.max(event.width, event.height) > PALM_PIXELS;
    return wide || penDown || event.timeStamp - this.penSeen < PEN_MS;
  }

  // The hand lands before the pen does, so what it has just left goes.
  penArrived(now) {
    this.penSeen = now;
    for (const stroke of [...this.down.values(), ...this.strokes]) {
      if (stroke.device === "touch" && now - (stroke.ended ?? now) < PEN_MS) this.drop(stroke);
    }
  }

  extend(stroke, events) {
    const box = this.paper.getBoundingClientRect();
    const rounded = (value, places) => +value.toFixed(places);
    for (const event of events) {
      stroke.points.push([
        rounded(((event.clientX - box.left) / box.width) * 1000, 1),
        rounded(((event.clientY - box.top) / box.height) * 1000, 1),
        rounded((performance.timeOrigin + event.timeStamp) / 1000, 4),
        stroke.device === "pen" ? rounded(event.pressure, 3) : null,
      ]);
    }
    this.paint(stroke);
  }

  // Curves from midpoint to midpoint pass smoothly by every point.
  paint(stroke) {
    const { points } = stroke;
    stroke.path ??= this.paper.appendChild(document.createElementNS(this.paper.namespaceURI, "path"));
    const curves = points.map(([x, y], i) => {
      const [nextX, nextY] = points[i + 1] ?? points[i];
      return `Q${x} ${y} ${(x + nextX) / 2} ${(y + nextY) / 2}`;
    });
    stroke.path.setAttribute("d", `M${points[0][0]} ${points[0][1]}${curves.join("")}`);
    const pressure = points.reduce((sum, point) => sum + (point[3] ?? 0.5), 0) / points.length;
    stroke.path.style.strokeWidth = (points.length < 3 ? 16 : 8) + 14 * pressure;
    return stroke;
  }

  drop(stroke) {
    if (!stroke) return;
    stroke.path.remove();
    if (this.down.get(stroke.id) === stroke) this.down.delete(stroke.id);
    this.strokes = this.strokes.filter((other) => other !== stroke);
    this.show();
  }

  undo() {
    this.drop(this.strokes.at(-1));
    this.changed();
  }

  clear() {
    for (const stroke of [...this.down.values(), ...this.strokes]) this.drop(stroke);
    this.changed();
  }

  skip() {
    this.clear();
    this.finish();
  }

  stop() {
    this.finish(true);
  }

  next() {
    this.lift();
    if (this.prompts && this.strokes.length) this.finish();
  }

  finish(last = false) {
    if (this.prompt >= this.prompts.length) return;
    const strokes = this.strokes.map((stroke) => stroke.points);
    this.unsaved = [...this.unsaved, { prompt: this.prompt++, strokes, last, device: this.strokes[0]?.device }];
    this.send();
    this.clear();
  }

  // What is reported while the connection is down goes nowhere, and only a change counts as news.
  send() {
    clearTimeout(this.retry);
    if (!this.unsaved.length || !this.paper.isConnected) return;
    this.report("finished", this.unsaved.map((drawing) => ({ ...drawing, sent: Date.now() })));
    this.retry = setTimeout(() => this.send(), RETRY_MS);
  }

  changed() {
    if (!this.prompts) this.report("strokes", this.strokes.map((stroke) => stroke.points));
    this.show();
  }

  show() {
    const empty = !this.strokes.length;
    for (const name of [".undo", ".clear", ".next"]) this.find(name).disabled = empty;
    for (const name of [".ask", ".skip", ".stop", ".next"]) this.find(name).hidden = !this.prompts;
    this.find(".hint").style.visibility = empty && !this.down.size ? "visible" : "hidden";
    this.find(".nib").setAttribute("transform", `translate(${this.nib})`);
    this.find(".nib").classList.toggle("down", this.down.has("keys"));
    if (!this.prompts) return;
    this.remember();
    const total = this.prompts.length;
    const [label, kind] = this.prompts[this.prompt] ?? ["…", ""];
    this.find(".kind").textContent = kind ? `Write a ${kind}` : "Write";
    this.find(".ask bdi").textContent = label;
    this.find(".ask small").textContent = `${Math.min(this.prompt + 1, total)} of ${total}`;
    this.find("progress").value = this.prompt / total;
  }
}
