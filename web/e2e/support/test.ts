import AxeBuilder from '@axe-core/playwright'
import { test as base, expect, type Locator, type Page } from '@playwright/test'
import { readFile } from 'node:fs/promises'
import { Hub } from './hub'

export { expect }

/** hostile would run, or show an image, wherever it was taken for HTML. */
export const hostile = `<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>{{ 7*7 }}`

async function provide(hub: Hub, use: (hub: Hub) => Promise<void>) {
  try {
    await use(await hub.start())
  } finally {
    await hub.remove()
  }
}

export const test = base.extend<{ hub: Hub; demo: Hub; watched: undefined }, { sharedDemo: Hub }>({
  /** An empty server of this test's own. */
  hub: ({}, use) => provide(new Hub('serve'), use),
  /** A demo of this test's own. */
  demo: ({}, use) => provide(new Hub('demo'), use),
  /** A demo that tests share, for those that use up nothing in it. */
  sharedDemo: [({}, use) => provide(new Hub('demo'), use), { scope: 'worker' }],

  /** Any test fails if a script throws, hostile text runs, or a page asks another host for anything. */
  watched: [
    async ({ context }, use) => {
      const faults: string[] = []
      context.on('weberror', (error) => faults.push(error.error().stack ?? error.error().message))
      context.on('console', (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()))
      context.on(
        'request',
        (request) => /^(http:\/\/(127\.0\.0\.1|localhost)[:/]|data:|blob:)/.test(request.url()) || faults.push(request.url()),
      )
      await context.addInitScript(() =>
        Object.defineProperty(window, 'hacked', {
          set() {
            throw new Error('hostile text ran')
          },
        }),
      )
      await use(undefined)
      expect(faults).toEqual([])
    },
    { auto: true },
  ],
})

/** expectAccessible holds what is on screen to WCAG 2.1 AA, as far as a program can tell. */
export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).withTags(['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa']).analyze()
  expect.soft(violations.map((v) => `${v.id}: ${v.nodes.map((node) => node.html.slice(0, 200)).join(' | ')}`)).toEqual([])
}

/** choose picks an option of the select with a label. */
export async function choose(page: Page, label: string, option: string | RegExp) {
  await page.locator('.el-select', { has: page.getByRole('combobox', { name: label, exact: true }) }).click()
  await page.getByRole('option', { name: option, exact: true }).click()
}

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true })

/** press clicks the button with a name, on a page or in a part of one. */
export async function press(within: Page | Locator, name: string) {
  await button(within, name).click()
}

/** confirm presses a button of the dialog that is open, and not the one of the same name behind it. */
export async function confirm(page: Page, name: string) {
  await press(page.getByRole('dialog'), name)
}

/** exported saves the list that is on screen, and returns the file's text. */
export async function exported(page: Page): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export CSV')])
  return readFile(await download.path(), 'utf8')
}
