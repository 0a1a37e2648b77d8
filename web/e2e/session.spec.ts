import type { Page } from '@playwright/test'
import { execFileSync } from 'node:child_process'
import { binary } from './support/build'
import { password } from './support/hub'
import { expect, expectAccessible, test } from './support/test'

async function signIn(page: Page, name: string, secret: string) {
  await page.getByLabel('Name').fill(name)
  await page.getByLabel('Password', { exact: true }).fill(secret)
  await page.keyboard.press('Enter')
}

test('an account from the command line signs in, and out', async ({ page, hub }) => {
  const made = execFileSync(binary, ['operator', 'add', 'oncall', '--data', hub.data], { encoding: 'utf8', stdio: 'pipe' }).trim()
  await page.goto(hub.url)
  await signIn(page, 'oncall', 'not the password')
  await expect(page.getByRole('alert')).toHaveText('The name or the password is wrong.')
  await expectAccessible(page)
  await signIn(page, 'Oncall', made)
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible()
  expect(await page.evaluate(() => document.cookie)).toBe('')
  await expect(page.getByLabel('Demo')).toHaveCount(0)

  await page.reload()
  await page.getByRole('button', { name: 'Account: oncall' }).click()
  await page.getByRole('menuitem', { name: 'Sign out' }).click()
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible()
  await page.reload()
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible()
})

test('an ended session asks for the password again, and keeps the open form', async ({ page, hub }) => {
  await hub.signIn(page, 'viewer')
  await page.getByRole('button', { name: /Account/ }).click()
  await page.getByRole('menuitem', { name: 'Change password' }).click()
  await page.getByLabel('Present password').fill(password)
  await page.getByLabel('New password', { exact: true }).fill('another long password')
  await page.getByLabel('New password again').fill('another long password')

  await hub.call('PATCH /v1/operators/test-viewer', { disabled: true })
  await page.keyboard.press('Enter')
  await expect(page.getByText('Sign in to go on where you were')).toBeVisible()
  await signIn(page, 'test-viewer', password)
  await expect(page.getByText('This account is disabled')).toBeVisible()
  await hub.call('PATCH /v1/operators/test-viewer', { disabled: false })
  await signIn(page, 'test-viewer', password)

  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByText('Password changed')).toBeVisible()
})

test('a change of role drops what the last role was shown', async ({ page, hub }) => {
  await hub.call('PUT /v1/recipients/1001', { name: 'Front desk', phone: '13800138000' })
  await hub.signIn(page, 'operator', '/recipients')
  await expect(page.getByRole('main')).toContainText('00138000')

  await hub.call('PATCH /v1/operators/test-operator', { role: 'viewer' })
  await page.route('**/v1/recipients?*', () => undefined) // never answered, so only what was kept could be shown
  await page.evaluate(() => dispatchEvent(new Event('focus')))
  await expect(page.getByRole('button', { name: /Account/ })).toContainText('Viewer')
  await expect(page.getByRole('heading', { name: 'Recipients' })).toBeVisible()
  await expect(page.getByRole('main')).not.toContainText('00138000')
})

test.describe('in a Chinese browser with a dark theme', () => {
  test.use({ locale: 'zh-CN', colorScheme: 'dark' })

  test('the console follows both, until it is told otherwise', async ({ page, hub }) => {
    await page.goto(hub.url)
    await expect(page.getByRole('heading', { name: '登录' })).toBeVisible()
    await expect(page.locator('html')).toHaveClass(/dark/)
    await expectAccessible(page)
    await page.getByRole('button', { name: '浅色主题' }).click()
    await page.getByRole('button', { name: 'EN' }).click()
    await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible()
    await expect(page.locator('html')).not.toHaveClass(/dark/)
  })
})
