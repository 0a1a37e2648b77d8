import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { binary } from './build'

export const password = 'a password for tests'
const adminKey = 'test-admin-key-0123456789abcdef0123456789'

/** Hub is the real binary, running. */
export class Hub {
  url = ''
  output = ''
  readonly data = mkdtempSync(join(tmpdir(), 'notifyhub-e2e-'))
  private process?: ChildProcess
  private key = adminKey

  /** settings are variables without their NOTIFYHUB_ prefix. */
  constructor(
    private readonly command: 'serve' | 'demo',
    private readonly settings: Record<string, string> = {},
  ) {}

  /** start runs it, after a stop on the same address and data. */
  async start(): Promise<this> {
    const settings = { ADMIN_KEY: adminKey, DATA: this.data, ...this.settings }
    const env = Object.fromEntries([
      ...Object.entries(process.env).filter(([name]) => !name.startsWith('NOTIFYHUB_')),
      ...Object.entries(this.command === 'serve' ? settings : this.settings).map(([name, value]) => ['NOTIFYHUB_' + name, value]),
    ])
    this.output = ''
    this.process = spawn(binary, [this.command, '--listen', this.url ? new URL(this.url).host : '127.0.0.1:0'], { env })
    for (const stream of [this.process.stdout, this.process.stderr]) stream?.on('data', (text) => (this.output += text))
    const serving = /serving on (http:\/\/[\d.:]+)\s/
    await expect.poll(() => this.output, { timeout: 90_000, intervals: [50] }).toMatch(serving)
    this.url = serving.exec(this.output)?.[1] ?? ''
    this.key = /nh_\w+/.exec(this.output)?.[0] ?? this.key
    return this
  }

  async stop(): Promise<void> {
    if (this.process?.exitCode === null && this.process.kill()) await once(this.process, 'exit')
  }

  async remove(): Promise<void> {
    await this.stop()
    rmSync(this.data, { recursive: true, force: true })
  }

  /** call makes a call such as "GET /v1/inbox" that must succeed, as an admin unless it is given a credential. */
  async call(route: string, body?: unknown, credential = this.key): Promise<any> {
    const [method, path] = route.split(' ')
    const response = await fetch(this.url + path, {
      method,
      headers: { Authorization: `Bearer ${credential}` },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    })
    const text = await response.text()
    expect(response.ok, `${route}: ${text}`).toBe(true)
    return text && JSON.parse(text)
  }

  /** signIn gives a page the session of an operator who is named after their role, and opens a path such as "/failures". */
  async signIn(page: Page, role: 'viewer' | 'operator' | 'admin', path = '/'): Promise<void> {
    const name = `test-${role}`
    if (!(await this.call('GET /v1/operators')).items.some((o: any) => o.name === name)) {
      await this.call('POST /v1/operators', { name, role, password })
    }
    await page.goto('about:blank')
    const response = await page.request.post(this.url + '/v1/session', {
      data: { name, password },
      headers: { 'X-CSRF-Token': 'none' },
    })
    expect(response.ok()).toBe(true)
    await page.goto(`${this.url}/#${path}`)
  }
}
