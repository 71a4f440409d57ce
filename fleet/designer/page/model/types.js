// What the server sends. fleet/designer/app.py has the routes.

/**
 * @typedef {string[]} Keys the way to a value in the inventory
 * @typedef {{[key: string]: unknown}} Table
 * @typedef {{keys: Keys, value: unknown}} Edit a value of null deletes
 * @typedef {{keys: Keys, name: string}} Rename
 * @typedef {{renames: Rename[], edits: Edit[], matched: Edit[]}} Changes the edits use the names after the renames
 * @typedef {{place: string, message: string, hint: string, keys: Keys}} Mistake
 * @typedef {{count: number, names: string[]}} HostList some hosts, the first few by name
 *
 * @typedef {object} InventoryFile the latest version that loads
 * @property {string} path
 * @property {string} version
 * @property {Table} document
 * @property {Mistake[]} mistakes of a later version
 * @property {string[]} commands
 * @property {string} restart
 */

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} help
 * @property {"text" | "number" | "switch" | "choice" | "color" | "list"} control
 * @property {unknown} default
 * @property {string[]} [choices]
 * @property {[number, number]} [bounds]
 * @property {boolean} [rare]
 * @property {boolean} [hostOnly] a project cannot set it
 */

/**
 * @typedef {{name: string, summary: string, custom: boolean, fields: Field[]}} Kind
 *
 * @typedef {object} Catalogue
 * @property {Kind[]} kinds
 * @property {Field[]} settings
 * @property {Field[]} layoutFields
 * @property {{name: string, rows: string[]}[]} presets
 * @property {{name: string, title: string}[]} scenarios
 * @property {{name: string, hex: string}[]} colors the named ones, then 0 to 255
 */

/**
 * @typedef {object} Segment
 * @property {string} name
 * @property {string} kind
 * @property {string} group
 * @property {string} example
 * @property {string} summary
 * @property {string | null} hex
 * @property {HostList} sharers who shows it outside the scope
 */

/**
 * @typedef {{svg: string, rows: string[], width: number, faint: string[], cutOff: "name" | "badge" | ""}} Drawing
 * @typedef {{segment: string, nth: number, row: number, column: number, cells: number}} Spot
 * @typedef {Drawing & {spots: Spot[], wrapped: Drawing | null}} Preview
 *
 * @typedef {object} Setting
 * @property {unknown} inherited by the subject
 * @property {Keys | null} origin of that
 * @property {HostList} exempt for whom a later table decides
 * @property {{agent: string, hosts: HostList}[]} ignoredBy
 * @property {{origin: Keys | null, hosts: HostList}[]} others who inherit another value than the subject
 *
 * @typedef {object} Subject the host that stands for the scope
 * @property {string} host
 * @property {string} label
 * @property {string} title
 * @property {boolean} real
 * @property {string} agent
 * @property {string} hex
 * @property {string | null} frame the colour of its prompt's border, if it has one
 * @property {boolean} hasProjects
 * @property {string | null} colorFrom another account on its machine, which pins the colour for both
 * @property {string[]} overrides
 *
 * @typedef {object} View
 * @property {Mistake[]} mistakes
 * @property {Keys} scope
 * @property {HostList} members
 * @property {WallEntry[]} wall
 * @property {HostList} unwraps the projects whose wrapped line a layout of this scope replaces
 * @property {Subject} subject
 * @property {Record<string, Setting>} settings
 * @property {{rule: string, origin: Keys, hosts: HostList}[]} rules those of `confirm` that the scope inherits
 * @property {{name: string, sharers: HostList}[]} layouts
 * @property {{name: string, swatches: (string | null)[]}[]} themes
 * @property {Segment[]} segments
 * @property {Preview | null} drawing
 * @property {Mistake | null} trouble why there is no drawing
 */

/**
 * @typedef {object} WallEntry
 * @property {string} host
 * @property {string} label
 * @property {string} title
 * @property {Keys} scope the table that is its own
 * @property {string[]} groups
 * @property {string} shows its layout, or that it is wrapped
 * @property {number} rows
 * @property {boolean} inScope
 * @property {string} clash what its colour can be taken for
 */

export {};
