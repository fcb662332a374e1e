// Small things that the page remembers. A browser may refuse all storage, and they then last for this visit.

type Place = "localStorage" | "sessionStorage";

export function recall(place: Place, key: string): string | undefined {
  try {
    return window[place].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(place: Place, key: string, value: string): void {
  try {
    window[place].setItem(key, value);
  } catch {
    // No work depends on it.
  }
}
