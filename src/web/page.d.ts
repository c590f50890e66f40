declare module '*?page' {
  const bundled: string;
  export default bundled;
}
