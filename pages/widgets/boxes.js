// A picture to drag a box on. A box is [left, top, right, bottom], as shares of the picture.
//
// By keyboard, the arrows move the box, with Shift they size it, and Enter takes it.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FIRST = [0.1, 0.1, 0.2, 0.16];
const [STEP, FINE_STEP] = [0.01, 0.002];

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".frame");
  const image = frame.querySelector("img");
  if (image.src !== data.image) image.src = data.image;
  const place = (element, [left, top, right, bottom]) => {
    element.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  };
  const drawn = ([box, label, kind]) => {
    const element = document.createElement("div");
    element.className = `box ${kind}`;
    element.dataset.label = label;
    place(element, box);
    return frame.appendChild(element);
  };
  const preview = (box) => {
    const element = frame.querySelector(".current") ?? drawn([box, "", "current"]);
    place(element, (frame.box = box));
    return element;
  };
  for (const old of frame.querySelectorAll(".box")) old.remove();
  data.boxes.forEach(drawn);
  frame.box = data.boxes.find(([, , kind]) => kind === "current")?.[0] ?? frame.box;
  if (data.locked) return;
  frame.tabIndex = 0;

  const within = (value, low, high) => Math.min(Math.max(value, low), high);
  const at = (event) => {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((share) => within(share, 0, 1));
  };
  const spanned = (event) => {
    const [[x0, y0], [x1, y1]] = [frame.from, at(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  };
  frame.onpointerdown = (event) => {
    if (event.button !== 0) return;
    frame.setPointerCapture(event.pointerId);
    frame.from = at(event);
  };
  frame.onpointermove = (event) => frame.from && preview(spanned(event));
  frame.onpointercancel = () => (frame.from = null);
  frame.onpointerup = (event) => {
    if (!frame.from) return;
    const box = spanned(event);
    frame.from = null;
    if (Math.min((box[2] - box[0]) * image.width, (box[3] - box[1]) * image.height) > 3) setTriggerValue("box", box);
  };
  frame.onkeydown = (event) => {
    if (event.key === "Enter" && frame.querySelector(".current")) return setTriggerValue("box", frame.box);
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const box = [...(frame.box ?? FIRST)];
    ARROWS[event.key].forEach((direction, axis) => {
      const [near, far] = [box[axis], box[axis + 2]];
      const wanted = direction * (event.altKey ? FINE_STEP : STEP);
      const step = within(wanted, event.shiftKey ? near - far + STEP : -near, 1 - far);
      box[axis + 2] += step;
      if (!event.shiftKey) box[axis] += step;
    });
    preview(box).scrollIntoView({ block: "nearest" });
  };
}
