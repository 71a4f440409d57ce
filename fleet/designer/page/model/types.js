// What the server sends. fleet/designer/app.py has the routes.

/**
 * @typedef {string[]} Keys the way to a value in the inventory
 * @typedef {{[key: string]: unknown}} Table
 * @typedef {{keys: Keys, value: unknown}} Edit a value of null deletes
 * @typedef {{place: string, message: string, hint: string, keys: Keys}} Mistake
 * @typedef {{count: number, names: string[]}} Crowd some hosts, the first few by name
 * @typedef {{path: string, version: string, document: Table, commands: string[]}} InventoryFile
 */

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} help
 * @property {"text" | "number" | "switch" | "choice" | "color"} control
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
 * @property {Crowd} sharers who shows it outside the scope
 */

/**
 * @typedef {{svg: string, rows: string[], width: number}} Drawing
 * @typedef {{segment: string, row: number, column: number, cells: number}} Spot
 * @typedef {Drawing & {spots: Spot[], wrapped: Drawing | null}} Preview
 * @typedef {{inherited: unknown, origin: Keys | null, exempt: Crowd}} Setting
 *
 * @typedef {object} Subject the host that stands for the scope
 * @property {string} host
 * @property {string} title
 * @property {boolean} real
 * @property {string} agent
 * @property {string} hex
 * @property {string | null} colorFrom another account on its machine, which pins the colour for both
 * @property {string[]} overrides
 *
 * @typedef {object} View
 * @property {Mistake[]} mistakes
 * @property {Keys} scope
 * @property {Crowd} members
 * @property {[string, number][]} groupSizes
 * @property {Subject} subject
 * @property {Record<string, Setting>} settings
 * @property {{name: string, sharers: Crowd}[]} layouts
 * @property {{name: string, swatches: (string | null)[]}[]} themes
 * @property {Segment[]} segments
 * @property {Preview | null} drawing
 * @property {Mistake | null} trouble why there is no drawing
 */

/**
 * @typedef {object} WallEntry
 * @property {string} host
 * @property {string | null} project
 * @property {Keys} scope the table that is its own
 * @property {string[]} tags its groups and its layout
 * @property {number} rows
 * @property {boolean} inScope
 * @property {string} clash what its colour can be taken for
 */

export {};
