// What the pages have in place of an app.

window.delay = Number(new URLSearchParams(location.search).get('delay'))

/** Options that arrive after the address's `delay`. A timer gives no sign of being under way, as a request would. */
export const load = (options, query = '') =>
  new Promise((resolve) => {
    const found = options.filter(({ label }) => label.toLowerCase().includes(query.toLowerCase()))
    setTimeout(() => resolve(found), window.delay)
  })

window.submissions = []
/** While a test has this set, the app refuses every change. */
window.isFrozen = new URLSearchParams(location.search).has('frozen')

export function record(data) {
  window.submissions.push(JSON.parse(JSON.stringify(data)))
  fetch('/save', { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(data) })
}

export const onSubmit = (data) => (event) => {
  event.preventDefault()
  record(data)
}
