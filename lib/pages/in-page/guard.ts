import { innerRoots } from './dom.ts'

export interface Guard {
  /** How many requests that began during the fill are still under way. */
  pending: number
  /** A wizard's Next may be a submit button, whose handler must hear it. */
  isStepping: boolean
  release(): void
}

/** While a fill runs, no form is submitted, and the requests that it sets off are counted. */
export function blockSubmits(): Guard {
  const { fetch } = window
  const { send } = XMLHttpRequest.prototype
  // A submit event leaves neither a frame nor a shadow root, and form.submit() fires none.
  const roots = [document, ...innerRoots(document)]
  const views = roots.flatMap((root) => (root as Document).defaultView ?? [])
  const forms = views.map(({ HTMLFormElement: { prototype } }) => ({ prototype, submit: prototype.submit }))
  const released = new AbortController()
  const done = () => void guard.pending--
  function stop(event: Event): void {
    event.preventDefault()
    if (!guard.isStepping) event.stopImmediatePropagation()
  }
  const guard: Guard = {
    pending: 0,
    isStepping: false,
    release() {
      window.fetch = fetch
      XMLHttpRequest.prototype.send = send
      for (const { prototype, submit } of forms) prototype.submit = submit
      released.abort()
    },
  }
  window.fetch = (...args) => {
    guard.pending++
    const response = fetch(...args)
    response.then(done, done)
    return response
  }
  XMLHttpRequest.prototype.send = function (body) {
    guard.pending++
    this.addEventListener('loadend', done)
    send.call(this, body)
  }
  for (const { prototype } of forms) prototype.submit = () => undefined
  for (const target of [...views, ...roots])
    target.addEventListener('submit', stop, { capture: true, signal: released.signal })
  return guard
}
