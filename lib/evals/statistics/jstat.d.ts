// jStat ships no types. These are the parts of it that we use.
declare module 'jstat' {
  const jStat: {
    normal: {
      pdf(x: number, mean: number, deviation: number): number
      inv(probability: number, mean: number, deviation: number): number
    }
    hypgeom: { cdf(drawnSuccesses: number, population: number, successes: number, draws: number): number }
    combination(from: number, chosen: number): number
  }
  export default jStat
}
