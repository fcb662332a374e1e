// Which tab has which work. A page that does not come over HTTPS cannot tell, and relies on revisions alone.

/** Ends a claim. */
export type Release = () => void;

const RETRY_MILLISECONDS = 50;

function claimNow(id: string): Promise<Release | undefined> {
  const unguarded = () => {};
  return new Promise((resolve) => {
    if (!navigator.locks) return resolve(unguarded);
    const hold = (lock: Lock | null) => (lock ? new Promise<void>(resolve) : resolve(undefined));
    navigator.locks.request(`macrolife/${id}`, { ifAvailable: true }, hold).catch(() => resolve(unguarded));
  });
}

/** Nothing, if another tab has the work and does not let go within about so long. */
export async function claim(id: string, milliseconds = 0): Promise<Release | undefined> {
  // The tries are counted, as a busy browser may take longer than that over one.
  for (let waited = 0; ; waited += RETRY_MILLISECONDS) {
    const release = await claimNow(id);
    if (release || waited >= milliseconds) return release;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}
