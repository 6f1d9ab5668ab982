import { statSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { openBrowser } from '../support/browser.ts'
import { skillWith, useReportAgent } from '../support/reports.ts'
import { median, medians, peakMemory, ratio, withSandbox } from './measure.ts'

const CRITERIA = ['Says "Signed"', 'Says "Dated"', 'Has "12 passing"', 'Has "Dear"', 'Says "Sealed"']
const TASKS = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`s${at}`, CRITERIA]))

/** About 25 KB of transcript and 5 KB of files. */
const RUN = {
  text: 'Signed. Dated.',
  output: `${'  \x1b[32mok\x1b[0m a test that has a name of the usual length\n'.repeat(450)}12 passing`,
  files: { 'note.md': `Dear reader,\n${'a line of the note\n'.repeat(260)}` },
}

/** The milliseconds until the failures are drawn, until the whole file is loaded, and for a click on a failure. */
async function timePage(browser, file) {
  const page = await browser.newPage()
  await page.addInitScript(`
    window.drawn = (selector) => new Promise((resolve) => {
      const look = () => document.querySelector(selector) ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look)
      requestAnimationFrame(look)
    })
    window.firstScreen = drawn('.failures a')`)
  await page.goto(pathToFileURL(file).href)
  const times = await page.evaluate(`(async () => {
    const [first, start] = [await firstScreen, performance.now()]
    document.querySelector('.failures a').click()
    const click = (await drawn('.evidence .entry')) - start
    return [first, Math.max(first, performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd), click]
  })()`)
  await page.close()
  return times
}

export const report = () =>
  withSandbox({ files: skillWith('notes', TASKS) }, async (box) => {
    useReportAgent(box, { skill: RUN, baseline: RUN })
    const evals = []
    for (const runs of [50, 1]) evals.push(await box.evaluate(`--runners ${runs} --baselines ${runs} --concurrency 4`))

    const cleanups = []
    const browser = await openBrowser({ after: (cleanup) => cleanups.push(cleanup) })
    const samples = [[], []]
    for (let round = 0; round < 7; round++)
      for (const [at, { reports }] of evals.entries()) samples[at].push(await timePage(browser, reports.html))
    for (const cleanup of cleanups) await cleanup()
    const timesOf = (step) => samples.map((own) => median(own.map((times) => times[step])))

    const commands = evals.map(({ run_dir }) => ['report', run_dir, '--threshold', '0.5'])
    const writing = await medians(
      3,
      commands.map((command) => () => box.run(command)),
    )
    const [many, few] = [await peakMemory(box, commands[0]), await peakMemory(box, commands[1])]
    const size = (statSync(evals[0].reports.html).size / 1e6).toFixed(0)
    return [
      ratio('first screen of a report of 1,000 runs, against 20', ...timesOf(0), 3),
      ratio(`  all of its ${size} MB loaded, against the same`, ...timesOf(1)),
      ratio('  a click on a failure, against the same', ...timesOf(2), 3),
      ratio('  writing the reports, against the same', ...writing, 50),
      {
        ...ratio('  our peak memory for that', many, few),
        detail: `${many.toFixed(0)} MB against ${few.toFixed(0)} MB`,
      },
    ]
  })
