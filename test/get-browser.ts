import { execSync } from 'node:child_process'
import { findProgram } from '../lib/core/files/paths.ts'
import { findBrowser } from './support/browser.ts'

if (!findBrowser()) {
  const debianRoot = process.getuid?.() === 0 && findProgram('apt-get')
  const command = debianRoot
    ? 'apt-get update -qq && apt-get install -y -qq chromium'
    : 'npx playwright-core install chromium'
  console.log(`The tests need Chromium, and there is none. Running: ${command}`)
  execSync(command, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } })
}
