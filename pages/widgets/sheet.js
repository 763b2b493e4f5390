// Shows HTML that the server rendered and escaped. It reports clicks on [data-pick] buttons, and
// which [data-sample] buttons are selected.
export default function ({ data, parentElement, setTriggerValue, setStateValue }) {
  const sheet = parentElement.querySelector(".sheet");
  const all = (selector) => [...sheet.querySelectorAll(selector)];
  if (sheet.shown !== data.html) {
    const focused = parentElement.activeElement?.dataset.pick;
    sheet.innerHTML = sheet.shown = data.html;
    sheet.anchor = null;
    all("[data-pick]").find((button) => button.dataset.pick === focused)?.focus();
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
