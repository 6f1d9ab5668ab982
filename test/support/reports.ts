import assert from 'node:assert/strict'
import { pathToFileURL } from 'node:url'
import { useConfig } from './evals.ts'
import { GRANT, PROJECT, sandbox, skillText, writeFiles } from './sandbox.ts'

/** A skill under skills/. `tasks` has each scenario's criteria, as evals.json takes them. */
export function skillWith(name, tasks, body = 'Sign every note.') {
  const evals = Object.entries(tasks).map(([id, expectations]) => ({ id, prompt: `Task ${id}.`, expectations }))
  return {
    [`skills/${name}/SKILL.md`]: skillText(name, body, `Writes ${name} notes. Use when asked for one.`),
    [`skills/${name}/evals/evals.json`]: JSON.stringify({ evals }),
  }
}

/**
 * Gives a box the agent of report-agent.ts. `answers` has a run's `text`, tool `output`, `files` and `outcome` under
 * "TASK ARM NUMBER", "TASK MODEL ARM", "TASK ARM" or "ARM". A skill with OLD-WORDING in it is the previous version.
 */
export function useReportAgent(box, answers) {
  useConfig(box, { plugins: [`${PROJECT}/test/support/report-agent.ts`] })
  box.env.ANSWERS = `${box.dir}/answers.json`
  const answerWith = (table) => writeFiles(box.dir, { 'answers.json': JSON.stringify(table) })
  answerWith(answers)
  async function start(command, flags) {
    const result = await box.json([...command, '--yes', ...GRANT, ...flags.split(' ').filter(Boolean)])
    assert.ok(result.json.reports?.html, result.stdout + result.stderr)
    return result.json
  }
  return Object.assign(box, {
    answerWith,
    evaluate: (flags = '', skill = 'skills/notes') => start(['eval', skill], flags),
    suite: (flags = '') => start(['suite'], flags),
  })
}

export const reportBox = async (t, files, answers) => useReportAgent(await sandbox(t, { files }), answers)

/** Opens a report. The test fails if the page asks for anything else, or logs an error. */
export async function openReport(t, browser, file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options })
  const noise = []
  page.on('request', (request) => /^file:.*\.html/.test(request.url()) || noise.push(request.url()))
  page.on('console', (message) => noise.push(message.text()))
  page.on('pageerror', (error) => noise.push(error.stack))
  t.after(() => assert.deepEqual(noise, []))
  const url = pathToFileURL(file).href
  await page.goto(url)

  /** Does something that leads to another place, and waits until that is drawn. */
  async function move(action) {
    const before = await page.$('main > div')
    await action()
    await page.waitForFunction((view) => !view.isConnected, before)
  }
  return Object.assign(page, {
    move,
    /** To a place other than the current one. */
    visit: (place) => move(() => page.goto(`${url}#${new URLSearchParams(place)}`)),
    follow: (name) => move(() => page.getByRole('link', { name }).first().click()),
    texts: async (selector) =>
      (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim()),
    /** Whether all of an element can be seen without scrolling. */
    isOnScreen: (selector) =>
      page.$eval(selector, (element) => {
        const { top, left, bottom, right } = element.getBoundingClientRect()
        return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth && bottom > top
      }),
    /** Whether nothing has to be scrolled sideways. */
    fits: () =>
      page.$$eval('html, .scroll', (all) => all.every(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth)),
  })
}
