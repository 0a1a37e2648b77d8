import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('../../..', import.meta.url))

export const binary = root + 'bin/notifyhub'

// The tests drive the real binary, with whatever is in dist.
export default function build() {
  execFileSync('go', ['build', '-o', binary, './cmd/notifyhub'], { cwd: root, stdio: 'inherit' })
}
