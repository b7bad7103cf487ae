declare module 'jstat' {
  const jStat: { centralF: { cdf(x: number, freedom: number, noiseFreedom: number): number } }
  export default jStat
}
