/** The page's other files, and their hash. */
declare module "built/shell.json" {
  const shell: { version: string; files: string[] };
  export default shell;
}
