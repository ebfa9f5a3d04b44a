import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.mjs';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/interop/*.test.js'],
    exclude: [],
    globalSetup: ['test/interop/install.js'],
    maxWorkers: 2,
    testTimeout: 300_000,
  },
});
