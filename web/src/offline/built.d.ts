/** The page's other files, each with its hash for `integrity`, the hash of them all, and a paste's limit. */
declare module "built/shell.json" {
  const shell: { version: string; files: Record<string, string>; longestText: number };
  export default shell;
}
