// Finds things by what the user types, the best match first.

// What people call things that the catalogue names otherwise.
export const SEGMENT_SYNONYMS = new Map(
  Object.entries({
    ...{ 5: "five", 7: "seven", week: "seven", limit: "five", quota: "subscription", rate: "subscription", date: "clock" },
    ...{ directory: "dir", path: "dir", cwd: "dir", pwd: "dir", cpu: "load", ram: "memory", price: "cost", money: "cost" },
  }),
);

/**
 * The items in whose names or texts every word of the query stands, or else that word's synonym.
 * @template Item
 * @param {Item[]} items @param {string} query
 * @param {(item: Item) => {names: string[], texts: unknown[]}} describe
 * @param {Map<string, string>} synonyms
 */
export function matching(items, query, describe, synonyms = new Map()) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return items;
  return items
    .map((item) => {
      const { names, texts } = describe(item);
      const [own, text] = [names.map((name) => name.toLowerCase()), texts.filter(Boolean).join(" ").toLowerCase()];
      const ranks = words.map((word) => Math.min(rank(word, own, text), rank(synonyms.get(word) ?? word, own, text)));
      return { item, rank: ranks.reduce((sum, each) => sum + each) };
    })
    .filter(({ rank }) => rank < Infinity)
    .toSorted((one, other) => one.rank - other.rank)
    .map(({ item }) => item);
}

/** 0 is the best. @param {string} word @param {string[]} names @param {string} text */
function rank(word, names, text) {
  if (names.includes(word)) return 0;
  if (names.some((name) => name.startsWith(`${word}.`))) return 1; // a host, by its short name
  if (names.some((name) => name.startsWith(word))) return 2;
  if (names.some((name) => name.includes(word))) return 3;
  return text.includes(word) ? 4 : Infinity;
}
