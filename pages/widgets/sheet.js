// Shows HTML that the server rendered and escaped. It reports clicks on [data-pick] buttons, and
// which [data-sample] buttons are selected.
//
// A gallery or a picker is one stop for the Tab key, and the arrow keys move within it.
const GROUPS = ".picker, .atlas, .gallery";

export default function ({ data, parentElement, setTriggerValue, setStateValue }) {
  const sheet = parentElement.querySelector(".sheet");
  const all = (selector) => [...sheet.querySelectorAll(selector)];
  if (sheet.shown !== data.html) {
    const active = parentElement.activeElement;
    const place = sheet.buttons?.indexOf(active) ?? -1;
    sheet.innerHTML = sheet.shown = data.html;
    sheet.anchor = null;
    sheet.buttons = all("[data-pick]");
    if (data.named) for (const glyph of all(".gallery > svg")) glyph.tabIndex = -1;
    for (const members of all(GROUPS).map(membersOf)) {
      makeStop(members, members.find((member) => member.ariaPressed === "true") ?? members[0]);
    }
    // Where the button has gone with its card, the one that took its place gets the focus.
    const same = sheet.buttons.find((button) => button.dataset.pick === active?.dataset.pick);
    if (place >= 0) (same ?? sheet.buttons[place] ?? sheet.buttons.at(-1))?.focus();
  }
  if (data.locked) for (const button of all("[data-pick]")) button.remove();

  const groupOf = (element) => membersOf(element.parentElement?.matches(GROUPS) && element.parentElement);
  sheet.onkeydown = (event) => {
    const members = groupOf(event.target);
    const next = members.length && !event.altKey && neighbour(members, event.target, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  if (!sheet.listening) {
    sheet.listening = true;
    sheet.addEventListener("focusin", ({ target }) => {
      makeStop(groupOf(target), target);
      const caption = sheet.querySelector(".named bdi");
      if (caption) caption.textContent = target.querySelector("title")?.textContent ?? "";
    });
  }
  sheet.onclick = (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    if ("pick" in button.dataset) return setTriggerValue("pick", { value: button.dataset.pick });

    const samples = all("[data-sample]");
    let [changed, pressed] = [samples, button.dataset.select === "all"];
    if ("sample" in button.dataset) {
      const here = samples.indexOf(button);
      const from = event.shiftKey ? (sheet.anchor ?? here) : here;
      changed = samples.slice(Math.min(from, here), Math.max(from, here) + 1);
      pressed = button.ariaPressed !== "true";
      sheet.anchor = here;
    }
    for (const sample of changed) sample.ariaPressed = pressed;
    setStateValue("selected", all("[data-sample][aria-pressed=true]").map((s) => +s.dataset.sample));
  };
}

function membersOf(group) {
  return group ? [...group.querySelectorAll(":scope > button, :scope > [tabindex]")] : [];
}

function makeStop(members, stop) {
  for (const member of members) member.tabIndex = member === stop ? 0 : -1;
}

function neighbour(members, from, key) {
  const here = members.indexOf(from);
  if (key !== "ArrowUp" && key !== "ArrowDown") {
    return members[{ ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: members.length - 1 }[key]];
  }
  const { x, y } = from.getBoundingClientRect();
  const beyond = members
    .map((member) => [member, member.getBoundingClientRect()])
    .filter(([, box]) => (key === "ArrowDown" ? box.y - y : y - box.y) > 4);
  const distance = ([, box]) => 1000 * Math.abs(box.y - y) + Math.abs(box.x - x);
  return beyond.sort((a, b) => distance(a) - distance(b))[0]?.[0];
}
