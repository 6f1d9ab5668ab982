import { zodResolver } from '@hookform/resolvers/zod'
import { useForm } from 'react-hook-form'
import { toast } from 'sonner'
import { CHANNELS, campaignSchema } from './campaign'

const Row = ({ id, label, children }) => (
  <p>
    <label htmlFor={id}>{label}</label>
    {children}
  </p>
)

export function EditCampaign() {
  const { register, handleSubmit, watch } = useForm({ resolver: zodResolver(campaignSchema) })
  const save = async (campaign) => {
    await fetch(location.pathname, { method: 'PUT', body: JSON.stringify(campaign) })
    toast.success('Campaign saved')
  }
  return (
    <form onSubmit={handleSubmit(save)}>
      <h1>Edit campaign</h1>
      <Row id="title" label="Title">
        <input id="title" {...register('title')} />
      </Row>
      <Row id="channel" label="Channel">
        <select id="channel" {...register('channel')}>
          {CHANNELS.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Row>
      {watch('channel') === 'email' && (
        <Row id="subject" label="Subject line">
          <input id="subject" {...register('subject')} />
        </Row>
      )}
      <Row id="budget" label="Budget in euros">
        <input id="budget" type="number" {...register('budget')} />
      </Row>
      <button type="submit">Save</button>
    </form>
  )
}
