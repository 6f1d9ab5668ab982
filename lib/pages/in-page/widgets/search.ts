// Typing into a box that searches, and waiting for what it finds.

import { fire, setValue } from '../act.ts'
import { REACTION_MS, until } from '../wait.ts'
import type { Job } from './widget.ts'

/** What to type where any result will do. Many boxes search only from the second or third letter. */
const PROBES = ['', 'a', 'e', 's', '1', 'an', 'er', 'ma', 'and', 'ing', 'san']

/** Some libraries search on `input`, and some on `keyup`. */
export function typeSearch(box: HTMLElement, text: string): void {
  setValue(box, text)
  fire(box, 'keyup')
}

/** Waits until `isFound`, or until the page has made no request for `quietMs`, which outlasts a debounce. */
export async function awaitResults(isFound: () => boolean, job: Job, quietMs = REACTION_MS): Promise<boolean> {
  let busyAt = performance.now()
  await until(
    () => {
      if (job.isBusy?.()) busyAt = performance.now()
      return isFound() || performance.now() - busyAt > quietMs
    },
    Math.max(job.timeoutMs, quietMs),
  )
  return isFound()
}

/** Types one probe after another until `isFound`. */
export async function probe(box: HTMLElement, isFound: () => boolean, job: Job): Promise<void> {
  for (const text of PROBES) {
    typeSearch(box, text)
    if (await awaitResults(isFound, job, REACTION_MS * 0.6)) return
  }
}
