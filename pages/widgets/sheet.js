// Shows HTML that the server rendered and escaped, and reports clicks on its [data-pick] buttons.
export default function ({ data, parentElement, setTriggerValue }) {
  const sheet = parentElement.querySelector(".sheet");
  if (sheet.shown !== data.html) {
    const focused = parentElement.activeElement?.dataset.pick;
    sheet.innerHTML = sheet.shown = data.html;
    [...sheet.querySelectorAll("[data-pick]")].find((b) => b.dataset.pick === focused)?.focus();
  }
  sheet.onclick = (event) => {
    const button = event.target.closest("[data-pick]");
    if (button) setTriggerValue("pick", { value: button.dataset.pick });
  };
}
