/** Lets a framework render what an event changed. */
export const nextTask = () =>
  new Promise<void>((resolve) => {
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = () => resolve()
    port2.postMessage(0)
  })

/** Lets the timers run that are due already. On a busy page, frames go ahead of them. */
export const nextTimer = () => new Promise<void>((resolve) => setTimeout(resolve))

/** The next frame. A tab in the background has none, so a timer stands by. */
export const nextFrame = () =>
  new Promise<void>((resolve) => {
    requestAnimationFrame(() => resolve())
    setTimeout(resolve, document.hidden ? 50 : 2000)
  })

/** What `look` gives, as soon as it gives anything; `undefined` after `limitMs`. */
export async function until<T>(look: () => T | undefined | false, limitMs: number): Promise<T | undefined> {
  const end = performance.now() + limitMs
  for (let round = 0; ; round++) {
    const found = look()
    // On a busy machine the time can pass before the page has had a turn.
    if (found || limitMs === 0 || (round > 7 && performance.now() > end)) return found || undefined
    await (round === 0 ? nextTask() : nextFrame())
  }
}

/** How long a popup may take to open or to close, or a widget to show what it was given. */
export const REACTION_MS = 1000
