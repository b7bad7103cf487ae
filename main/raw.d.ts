declare module '*?raw' {
  const script: string
  export default script
}
