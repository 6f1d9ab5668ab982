import { Tabs } from 'radix-ui'
import { useState } from 'react'
import { record } from '../app.js'
import { render } from '../react-app.jsx'

// Three steps whose Next is a submit button. The last has tabs.

function Page() {
  const [step, setStep] = useState(0)
  const [data, setData] = useState({})
  const input = (name) => (
    <input
      key={name}
      name={name}
      value={data[name] ?? ''}
      onChange={({ target }) => setData({ ...data, [name]: target.value })}
    />
  )
  function submit(event) {
    event.preventDefault()
    if (step === 2) record(data)
    else if (data.name) setStep(step + 1)
  }
  const tabs = (
    <Tabs.Root defaultValue="home">
      <Tabs.List>
        <Tabs.Trigger value="home">Home</Tabs.Trigger>
        <Tabs.Trigger value="work">Work</Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content value="home">{input('street')}</Tabs.Content>
      <Tabs.Content value="work">{input('company')}</Tabs.Content>
    </Tabs.Root>
  )
  return (
    <form onSubmit={submit}>
      {[input('name'), input('nickname'), tabs][step]}
      <button type="submit">{step === 2 ? 'Save' : 'Next'}</button>
    </form>
  )
}

render(<Page />)
