// The arrow keys in menus and in the lists of dialogs.

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -1, ArrowRight: 1 };

/** The items of the menu or the list that is open. A field to search in comes before its list. */
function openItems(): HTMLElement[] {
  const selectors = [":popover-open button", "dialog[open] [type=search]", "dialog[open] li > button:first-child"];
  const items = [...document.querySelectorAll<HTMLElement>(selectors.join())];
  return items.filter((item) => !item.matches("[hidden], :disabled"));
}

function press(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  const isSideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
  if (!step || (isSideways && !document.querySelector(":popover-open"))) return;
  const items = openItems();
  if (items.length === 0) return;
  event.preventDefault();
  const focused = document.activeElement;
  const row = focused?.closest("li");
  const at = items.findIndex((item) => item === focused || row?.contains(item));
  items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length)?.focus();
}

export function connectLists(): void {
  document.addEventListener("keydown", press);
}
