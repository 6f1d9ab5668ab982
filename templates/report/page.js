// A verdict links into a folded transcript, which not every browser unfolds by itself.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1))
  const run = target?.closest('details')
  if (!run) return
  run.open = true
  // After the browser's own jump, which goes to the top of an entry that may be pages long.
  requestAnimationFrame(() => {
    const quote = target.querySelector('mark')
    target.scrollIntoView()
    if (quote && quote.getBoundingClientRect().bottom > innerHeight) quote.scrollIntoView({ block: 'center' })
  })
}

addEventListener('hashchange', () => reveal(location.hash))
addEventListener('click', (event) => {
  if (event.target.closest('a')?.hash === location.hash) reveal(location.hash)
})
reveal(location.hash)
