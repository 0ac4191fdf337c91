/** The page's other files, each with its hash for `integrity`, and the hash of them all. */
declare module "built/shell.json" {
  const shell: { version: string; files: Record<string, string> };
  export default shell;
}
