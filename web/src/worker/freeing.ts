// The engine's values hold memory that the browser's collector knows nothing of, so they are freed by hand.

interface Freeable {
  free(): void;
}

type Own = <Value extends Freeable>(value: Value) => Value;

/** Frees all that a function has given to `own`, when that ends. */
export function freeing<Result>(use: (own: Own) => Result): Result {
  const owned: Freeable[] = [];
  try {
    return use((value) => {
      owned.push(value);
      return value;
    });
  } finally {
    for (const value of owned) value.free();
  }
}

/** Lends a value to a function, and frees it then. */
export function lending<Value extends Freeable, Result>(value: Value, use: (value: Value) => Result): Result {
  return freeing((own) => use(own(value)));
}
