// A picture to drag a box on. A box is [left, top, right, bottom], as shares of the picture.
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
  for (const old of frame.querySelectorAll(".box")) old.remove();
  data.boxes.forEach(drawn);

  const at = (event) => {
    const { left, top, width, height } = image.getBoundingClientRect();
    const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
    return shares.map((share) => Math.min(Math.max(share, 0), 1));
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
  frame.onpointermove = (event) => {
    if (!frame.from) return;
    place(frame.querySelector(".current") ?? drawn([spanned(event), "", "current"]), spanned(event));
  };
  frame.onpointercancel = () => (frame.from = null);
  frame.onpointerup = (event) => {
    if (!frame.from) return;
    const box = spanned(event);
    frame.from = null;
    if (Math.min((box[2] - box[0]) * image.width, (box[3] - box[1]) * image.height) > 3) setTriggerValue("box", box);
  };
}
