import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.mjs';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/live/*.test.js'],
    exclude: [],
    globalSetup: ['test/live/install.js'],
    maxWorkers: 1,
    testTimeout: 1_800_000,
  },
});
