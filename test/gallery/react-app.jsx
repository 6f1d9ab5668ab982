import { useRef, useState } from 'react'
import { createRoot } from 'react-dom/client'
import { load, onSubmit } from './app.js'

/** Options that `search` fetches. An answer to an older search is dropped. */
export function useRemote(all) {
  const [options, setOptions] = useState([])
  const [loading, setLoading] = useState(false)
  const latest = useRef(0)
  async function search(query) {
    const turn = ++latest.current
    setLoading(true)
    const found = await load(all, query)
    if (turn !== latest.current) return
    setOptions(found)
    setLoading(false)
  }
  return { options, loading, search }
}

function Form({ Fields, initial, toData }) {
  const [data, setData] = useState(initial)
  const set = (key) => (value) => window.isFrozen || setData((old) => ({ ...old, [key]: value }))
  return (
    <form onSubmit={onSubmit(toData(data))} style={{ display: 'grid', gap: 16, width: 480, margin: 24 }}>
      <Fields data={data} set={set} />
      <button type="submit">Save</button>
    </form>
  )
}

export const render = (element) => createRoot(document.getElementById('app')).render(element)

export const renderForm = (Fields, initial, toData = (data) => data) =>
  render(<Form Fields={Fields} initial={initial} toData={toData} />)
