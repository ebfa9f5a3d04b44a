export { type Config, type ConfigOptions, type ConfigProblem, loadConfig, type Origin } from './load.js';
