// What the address says: a section, a session or snapshot in it, and the list's filters.

const FILTERS = {
  sessions: ["q", "project", "state"],
  snapshots: ["q", "store", "db", "kind", "category"],
  charts: [],
};
const SNAPSHOT_SOURCE = ["store", "db"];

export function address(url = location) {
  const [section, id] = url.pathname.split("/").slice(1);
  return { section: section || "sessions", id, parameters: new URLSearchParams(url.search) };
}

const query = (parameters, isWanted) =>
  `?${new URLSearchParams([...parameters].filter(([name]) => isWanted(name)))}`;

export function listPath(pane) {
  const { section, parameters } = address();
  return section === "charts"
    ? ""
    : `/${pane}/${section}${query(parameters, (name) => FILTERS[section].includes(name))}`;
}

export function mainPath() {
  const { section, id, parameters } = address();
  const isWanted = (name) =>
    SNAPSHOT_SOURCE.includes(name) ? section !== "sessions" : !FILTERS[section].includes(name);
  return `/main/${section}${id ? `/${id}` : ""}${query(parameters, isWanted)}`;
}

// A link within a section keeps the filters that it does not set itself.
export function withFilters(link) {
  const url = new URL(link, location);
  const [from, to] = [address(), address(url)];
  const kept = [...SNAPSHOT_SOURCE, ...(from.section === to.section ? FILTERS[to.section] : [])];
  for (const [name, value] of from.parameters) {
    if (kept.includes(name) && !url.searchParams.has(name)) url.searchParams.set(name, value);
  }
  return url;
}
