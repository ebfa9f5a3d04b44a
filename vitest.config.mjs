import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    exclude: ['test/interop/**', 'test/live/**', '**/node_modules/**'],
    setupFiles: ['test/support/isolate.js'],
    // Tests mostly wait on other processes, so more workers than cores pays off.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // The built package runs as Node loads it, without the test runner's transforms.
    server: { deps: { external: [/\/dist\//] } },
  },
});
