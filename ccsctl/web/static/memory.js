// What a tab remembers across reloads, such as reading places. It holds no conversation text.

const MOST = 300;
const remembered = new Map(JSON.parse(sessionStorage.places ?? "[]"));

export const recall = (name) => remembered.get(name);

export function remember(name, value) {
  remembered.delete(name);
  remembered.set(name, value);
  if (remembered.size > MOST) remembered.delete(remembered.keys().next().value);
}

export const store = () => (sessionStorage.places = JSON.stringify([...remembered]));
