// A verdict links into a folded transcript, which not every browser unfolds by itself.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1))
  const run = target?.closest('details')
  if (!run) return
  run.open = true
  const quote = target.querySelector('mark')
  target.scrollIntoView()
  quote?.scrollIntoView({ block: 'nearest' })
}

addEventListener('hashchange', () => reveal(location.hash))
addEventListener('click', (event) => {
  if (event.target.closest('a')?.hash === location.hash) reveal(location.hash)
})
reveal(location.hash)
