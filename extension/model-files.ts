// The downloaded models' files, in the browser's cache. `crates/app/src/models` decides what is kept.

/** A cache takes only web addresses as names. This one is never asked for. */
const BASE = "https://models.invalid/";

const cache = () => caches.open("models");

export async function files(): Promise<string[]> {
  return (await (await cache()).keys()).map(({ url }) => decodeURI(url.slice(BASE.length)));
}

export async function open(name: string): Promise<Response> {
  const found = await (await cache()).match(BASE + name);
  if (!found) throw new Error(`${name} is not on this device`);
  return found;
}

export async function read(name: string): Promise<ArrayBuffer> {
  return (await open(name)).arrayBuffer();
}

export async function write(name: string, bytes: Uint8Array): Promise<void> {
  await (await cache()).put(BASE + name, new Response(bytes as BodyInit));
}

export async function remove(name: string): Promise<void> {
  await (await cache()).delete(BASE + name);
}
