export const Home = () => <h1>Campaigns</h1>
