import { createBrowserRouter } from 'react-router-dom'
import { EditCampaign } from './edit-campaign'

const Home = () => <h1>Campaigns</h1>

export const router = createBrowserRouter([
  { path: '/', element: <Home /> },
  { path: '/campaigns/:id/edit', element: <EditCampaign /> },
])
