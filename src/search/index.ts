export type { Searchable } from './document.js';
export type { Embed } from './embedders.js';
export { createToolSearch, type ToolSearch, type ToolSearchOptions } from './search.js';
