/** The build turns a header into its text. */
declare module '*.h' {
  const text: string;
  export default text;
}
