import type { Page } from '@playwright/test'
import type { Hub } from './support/hub'
import { button, choose, expect, expectAccessible, exported, hostile, press, test } from './support/test'

async function takeSecret(page: Page): Promise<string> {
  const secret = await page.getByRole('dialog').locator('code').innerText()
  await press(page, 'I have saved it')
  return secret
}

async function statusWith(hub: Hub, key: string, path: string): Promise<number> {
  return (await fetch(hub.url + path, { headers: { Authorization: `Bearer ${key}` } })).status
}

/** callFrom makes a call that the page does not offer, with the page's own session, and returns the refusal's code. */
function callFrom(page: Page, route: string): Promise<string | undefined> {
  return page.evaluate(async (route) => {
    const [method, path = ''] = route.split(' ')
    const session = await (await fetch('/v1/session')).json()
    const headers = { 'X-CSRF-Token': session.csrf_token ?? 'none' }
    return (await (await fetch(path, { method, headers, body: method === 'GET' ? undefined : '{}' })).json()).code
  }, route)
}

test('a key is made, copied, used, changed, rotated and revoked', async ({ page, hub }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, 'clipboard', { value: undefined })) // as on plain http
  await hub.signIn(page, 'admin', '/keys')
  await press(page, 'New key')
  await page.getByRole('textbox', { name: 'Application' }).fill(hostile)
  await page.getByLabel('Routing keys').fill('order.*')
  await page.keyboard.press('Enter')
  await expectAccessible(page)
  await press(page, 'Create key')
  await press(page, 'Copy')
  const key = await takeSecret(page)
  await expect(page.locator('body')).not.toContainText(key)
  await page.getByRole('banner').getByRole('textbox').press('ControlOrMeta+v')
  await expect(page.getByRole('banner').getByRole('textbox')).toHaveValue(key)
  await hub.call('POST /v1/notifications', { to: { recipients: ['1001'] }, title: 'Order PO-7 is closed' }, key)
  expect(await statusWith(hub, key, '/v1/audit')).toBe(403)

  const row = page.getByRole('row', { name: key.slice(0, 9) })
  await expect(row).toContainText(hostile)
  await press(row, 'Edit')
  await page
    .getByRole('dialog')
    .locator('label', { hasText: /^\s*Monitor/ })
    .click()
  await press(page, 'Save')
  await expect(row).toContainText('Send, Monitor, mq:order.*')

  await press(row, 'Rotate')
  await press(page.getByRole('dialog'), 'Rotate')
  const next = await takeSecret(page)
  await expect(row).toContainText('Being replaced')
  expect(await statusWith(hub, key, '/v1/audit')).toBe(200)
  await press(row, 'Revoke')
  await press(page.getByRole('dialog'), 'Revoke')
  await expect(row).toContainText('Revoked')
  expect([await statusWith(hub, key, '/v1/audit'), await statusWith(hub, next, '/v1/audit')]).toEqual([401, 200])

  await page.getByRole('link', { name: 'Audit log' }).click()
  await choose(page, 'What', 'API keys: everything')
  await expect(page).toHaveURL(/action=key$/)
  await expect(page.getByRole('row', { name: /test-admin/ })).toContainText(['Revoked', 'Rotated', 'Changed', 'Created'])
  await page.getByText('Detail', { exact: true }).first().click()
  await expect(page.getByText('revoked_at')).toBeVisible()
  await expectAccessible(page)
  const csv = await exported(page)
  expect(csv).toContain('"test-admin","Revoked an API key"')
  expect(csv).not.toContain(key)
})

test('an operator is made, signs in, and is demoted and disabled at once', async ({ page, hub, browser }) => {
  await hub.signIn(page, 'admin', '/operators')
  await expect(page.getByRole('row', { name: /test-admin/ })).toContainText('You.')
  await expect(page.getByRole('table').getByRole('button')).toHaveCount(0)
  await press(page, 'New operator')
  await page.getByRole('textbox', { name: 'Name' }).fill('oncall')
  await page.getByText('Also replays').click()
  await expectAccessible(page)
  await press(page, 'Create account')
  const password = await takeSecret(page)

  const theirs = await browser.newPage()
  await theirs.goto(hub.url + '/#/providers')
  await theirs.getByLabel('Name').fill('oncall')
  await theirs.getByLabel('Password', { exact: true }).fill(password)
  await theirs.keyboard.press('Enter')
  await expect(theirs.getByText('No providers yet')).toBeVisible()
  const pause = () => callFrom(theirs, 'POST /v1/providers/absent/pause')
  expect(await pause()).toBe('not_found')

  const row = page.getByRole('row', { name: /oncall/ })
  await press(row, 'Change role')
  await page.getByText('Changes nothing').click()
  await press(page, 'Save')
  await expect(row).toContainText('Viewer')
  expect(await pause()).toBe('role_too_low')
  await press(row, 'Disable')
  await press(page.getByRole('dialog'), 'Disable')
  await expect(row).toContainText('Disabled')
  expect(await pause()).toBe('signed_out')
  await theirs.close()

  await press(row, 'Enable')
  await expect(row).toContainText('Active')
  await press(row, 'Reset password')
  await press(page.getByRole('dialog'), 'Reset password')
  expect(await takeSecret(page)).not.toBe(password)
  await press(row, 'Delete')
  await press(page.getByRole('dialog'), 'Delete')
  await expect(row).toHaveCount(0)

  await page.goto(hub.url + '/#/audit?subject=oncall&by=test-admin')
  await expect(page.getByRole('row', { name: /oncall/ })).toContainText([
    'Deleted',
    'Reset',
    'Changed',
    'Changed',
    'Changed',
    'Created',
  ])
})

for (const role of ['viewer', 'operator'] as const) {
  test(`the role ${role} is neither offered nor allowed what is for admins`, async ({ page, hub }) => {
    await hub.signIn(page, role, '/providers')
    await expect(page.getByText('No providers yet')).toBeVisible()
    await expect(page.getByRole('button', { name: 'Add provider' })).toHaveCount(0)
    await page.getByRole('link', { name: 'Alerts' }).click()
    await expect(page.getByText('No alerts')).toBeVisible()
    await expect(page.getByRole('link', { name: /API keys|Operators|Alert settings/ })).toHaveCount(0)
    for (const path of ['/keys', '/operators', '/alerts/settings']) {
      await page.goto(`${hub.url}/#${path}`)
      await expect(page.getByRole('main')).toContainText('role')
    }
    for (const route of [
      'PUT /v1/providers/x',
      'DELETE /v1/providers/x',
      'GET /v1/api-keys',
      'POST /v1/api-keys',
      'POST /v1/operators',
      `PATCH /v1/operators/test-${role}`,
      'PUT /v1/alerts/settings',
    ]) {
      expect(await callFrom(page, route), route).toBe('role_too_low')
    }
    expect(await callFrom(page, 'POST /v1/providers/x/test')).toBe(role === 'viewer' ? 'role_too_low' : 'not_found')
  })
}

test('a new key is shown even if Escape is pressed while it is being made', async ({ page, hub }) => {
  await hub.signIn(page, 'admin', '/keys')
  await press(page, 'New key')
  await page.getByRole('dialog').getByLabel('Application', { exact: true }).fill('orders')
  await page.route('**/v1/api-keys', async (route) => {
    await page.keyboard.press('Escape')
    await expect(button(page, 'Cancel')).toBeDisabled()
    await route.continue()
  })
  await press(page, 'Create key')
  expect(await takeSecret(page)).toMatch(/^nh_/)
})
