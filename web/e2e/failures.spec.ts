import { password, type Hub } from './support/hub'
import { button, choose, expect, expectAccessible, hostile, test } from './support/test'

const causes = async (hub: Hub, query = '') => (await hub.call(`GET /v1/failures?limit=200&${query}`)).items

/** strand sends to stations that have no main account, which is a failure, and returns how to mend them. */
async function strand(hub: Hub, stations: string[], more = {}) {
  await hub.call('POST /v1/notifications', { to: { stations }, title: 'Stranded', ...more })
  return () => hub.call('POST /v1/recipients/batch', { items: stations.map((id) => ({ id, station: id, role: 'main' })) })
}

test('from sign-in to a started replay takes three clicks', async ({ page, demo }) => {
  const [largest, ...others] = await causes(demo)
  await demo.signIn(page, 'operator')
  await page.getByRole('button', { name: /Account/ }).click()
  await page.getByRole('menuitem', { name: 'Sign out' }).click()
  await page.getByLabel('Name').fill('test-operator')
  await page.getByLabel('Password', { exact: true }).fill(password)
  await page.keyboard.press('Enter')
  await page.evaluate(() =>
    addEventListener('pointerdown', () => (sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1), true),
  )

  await page.getByRole('navigation').getByRole('link', { name: 'Failures' }).click()
  const group = page.getByRole('article').first()
  await expect(group).toContainText(largest.explanation.en.remedy)
  await expectAccessible(page)
  await button(group, 'Replay').click()
  await expect(page.getByLabel('Reason')).toBeFocused()
  await page.keyboard.type('the template is approved')
  await button(page, `Replay ${largest.count}`).click()

  await expect(page.getByText(`All ${largest.count} succeeded.`)).toBeVisible()
  expect(await page.evaluate(() => sessionStorage.clicks)).toBe('3')
  await expect(page.getByRole('row').filter({ hasText: 'PO-7' }).first()).toContainText('Succeeded')
  await expectAccessible(page)
  const [replay] = (await demo.call('GET /v1/replays')).items
  expect(replay).toMatchObject({ by: 'test-operator', reason: 'the template is approved', replayed: largest.count })
  const reasons = (await causes(demo)).map((cause: any) => cause.reason)
  expect(reasons).not.toContain(largest.reason)
  expect(reasons).toEqual(expect.arrayContaining(others.map((cause: any) => cause.reason)))
})

test('those that may have been sent go only if asked for, after a warning', async ({ page, sharedDemo }) => {
  const [doubtful] = await causes(sharedDemo, 'status=unknown')
  await sharedDemo.signIn(page, 'operator', '/failures?status=unknown')
  await button(page.getByRole('article').first(), 'Replay').click()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(`${doubtful.count} May have been sent already`)
  await expect(dialog).toContainText('people may get the same message twice')
  await expect(button(dialog, 'Replay')).toBeDisabled()
  await dialog.getByText('Include those whose result is unknown').click()
  await expect(button(dialog, `Replay ${doubtful.count}`)).toBeEnabled()
  const { channel, provider, status, reason } = doubtful
  const [preview] = (await sharedDemo.call('GET /v1/replays')).items
  expect(preview).toMatchObject({
    status: 'planned',
    filter: { channel, provider, status, reason, open: true, exact_cause: true },
  })
})

test('some are picked and replayed, and the rest dismissed', async ({ page, hub }) => {
  const mend = await strand(hub, ['1', '2', '3', '4'], { business_key: hostile })
  await mend()
  await hub.signIn(page, 'operator', '/failures')
  await button(page, 'Deliveries').click()
  await expect(page.getByRole('link', { name: hostile })).toHaveCount(4)
  for (const station of ['Station 1', 'Station 3']) await page.getByRole('row', { name: station }).locator('label').click()
  await expectAccessible(page)
  await button(page, 'Replay selected').click()
  await button(page, 'Replay 2').click()
  expect((await hub.call('GET /v1/replays?started=true')).items, 'a reason is required').toEqual([])
  await page.getByLabel('Reason').fill(hostile)
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(page.getByText('All 2 succeeded.')).toBeVisible()
  await expect(page.getByRole('definition').first()).toHaveText(hostile)
  const open = await hub.call('GET /v1/targets?open=true')
  expect(open.items.map((target: any) => target.station).sort()).toEqual(['2', '4'])

  await page.goBack()
  await expect(page.getByRole('link', { name: 'Timeline' })).toHaveCount(2)
  await button(page, 'Dismiss').click()
  await page.getByLabel('Reason').fill('no longer needed')
  await page.keyboard.press('Enter')
  await expect(page.getByText('No open failures')).toBeVisible()
  expect((await hub.call('GET /v1/audit?action=failures')).items).toMatchObject([
    { by: 'test-operator', reason: 'no longer needed' },
  ])
})

test('what is confirmed is what was previewed, a sample first', async ({ page, hub }) => {
  await (
    await strand(hub, ['1', '2', '3'])
  )()
  await strand(hub, ['4'])
  await hub.signIn(page, 'operator', '/failures')
  await button(page, 'Replay all matching').click()
  await expect(page.getByRole('dialog')).toContainText('1 The station still has no main account')
  await page.getByLabel('Try a sample first').fill('1')
  await page.getByLabel('Reason').fill('accounts added')
  await expect(page.getByRole('dialog')).toContainText('1 of 3 will be sent now')
  await (
    await strand(hub, ['late'])
  )()
  await button(page, 'Replay 1').click()

  await expect(page.getByText('2 more wait for you to continue')).toBeVisible()
  await button(page, 'Continue').click()
  await button(page.getByRole('dialog'), 'Continue').click()
  await expect(page.getByText('All 3 succeeded.')).toBeVisible()
  expect((await hub.call('GET /v1/targets?open=true')).items.map((target: any) => target.station)).toEqual(['late', '4'])

  await page.getByRole('main').getByRole('link', { name: 'Replays' }).click()
  await expect(page.getByRole('link', { name: 'accounts added' })).toBeVisible()
  await expect(page.getByRole('row')).toHaveCount(2)
  await page.getByText('Show previews').click()
  await expect(page.getByRole('link', { name: 'No reason given yet' }).first()).toBeVisible()
})

test('a dry run of the API is confirmed, and then stopped', async ({ page, hub }) => {
  await (
    await strand(hub, ['1', '2'])
  )()
  const { id } = await hub.call('POST /v1/replays', { filter: { open: true }, dry_run: true, sample: 1 })
  await hub.signIn(page, 'operator', `/replays/${id}`)
  await button(page, 'Confirm replay').click()
  await page.getByLabel('Reason').fill('checked')
  await page.keyboard.press('Enter')
  await button(page, 'Stop').click()
  await button(page.getByRole('dialog'), 'Stop').click()
  await expect(page.getByRole('status').filter({ hasText: 'Stopped.' })).toBeVisible()
  await expect(button(page, 'Continue')).toHaveCount(0)
  expect(await hub.call(`GET /v1/replays/${id}`)).toMatchObject({ status: 'stopped', replayed: 1, by: 'test-operator' })
})

test('filters survive a reload and Back, and a list says when it is empty or has failed', async ({ page, hub }) => {
  await hub.signIn(page, 'viewer', '/targets')
  await expect(page.getByText('Nothing has been sent yet')).toBeVisible()
  await strand(hub, ['1'], { topic: 'stock' })
  await strand(hub, ['2'], { topic: 'order' })
  await hub.call('POST /v1/notifications', { to: { recipients: ['a'] }, title: 'Fine', topic: 'stock' })

  await choose(page, 'Status', 'Skipped')
  await choose(page, 'Any time', 'Last hour')
  await button(page, 'More filters').click()
  await page.getByLabel('Topic').fill('stock')
  const rows = page.locator('tbody tr')
  await expect(rows).toHaveText([/Station 1.*The station has no active main account/])
  await page.reload()
  await expect(page.getByLabel('Topic')).toHaveValue('stock')
  await expectAccessible(page)
  await page.getByRole('link', { name: 'Timeline' }).click()
  await expect(page.getByRole('heading', { name: 'Stranded' })).toBeVisible()
  await page.goBack()
  await expect(rows).toHaveText([/Station 1/])

  await page.getByLabel('Topic').fill('none')
  await button(page, 'Clear filters').click()
  await expect(rows).toHaveCount(3)

  await page.route('**/v1/failures?*', (route) => route.abort())
  await page.getByRole('navigation').getByRole('link', { name: 'Failures' }).click()
  await expect(page.getByRole('alert')).toContainText('The server cannot be reached')
  await page.unrouteAll()
  await button(page, 'Try again').click()
  await expect(page.getByText('2 open failures with 1 cause')).toBeVisible()
  await page.getByLabel('Topic').fill('order')
  await expect(page.getByText('1 open failure with 1 cause')).toBeVisible()
  await page.reload()
  await expect(page.getByText('1 open failure with 1 cause')).toBeVisible()
})
