// Bundled, a CommonJS package that is imported on demand has no named exports. Through this module it has.
export { parse } from 'yaml';
