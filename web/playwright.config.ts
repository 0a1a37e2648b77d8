import { execFileSync } from 'node:child_process'
import { defineConfig } from '@playwright/test'

// The system's Chromium: Playwright's own download is not needed.
const chromium = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './e2e/support/build.ts',
  forbidOnly: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
  use: {
    launchOptions: { executablePath: chromium },
    locale: 'en-US',
    timezoneId: 'Asia/Shanghai',
    viewport: { width: 1360, height: 860 },
    reducedMotion: 'reduce',
    actionTimeout: 20_000,
    screenshot: 'only-on-failure',
  },
})
