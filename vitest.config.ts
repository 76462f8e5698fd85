import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "build/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Generous, because most tests share the machine with real control planes.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    // Files spend most of their time waiting on child processes.
    maxWorkers: 3,
  },
});
