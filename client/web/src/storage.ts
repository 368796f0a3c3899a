// What this browser remembers of its user.

/** A browser may forbid storage, and nothing then outlasts the page. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export const recall = (name: string) => storage()?.getItem(`sinew.${name}`) ?? '';
export const remember = (name: string, value: string) => storage()?.setItem(`sinew.${name}`, value);

/** Many people share one link, so it is this secret that makes a note one's own. */
export function noteKey(): string {
  const key = recall('key') || crypto.getRandomValues(new Uint32Array(4)).join('-');
  remember('key', key);
  return key;
}
