/** When the focused control leaves the page, the focus goes to what was around it. */

export function keepFocus(root: HTMLElement): void {
  let around: EventTarget[] = [];
  root.addEventListener("focusin", (event) => (around = event.composedPath()));
  new MutationObserver(() => {
    const [last, ...outer] = around.filter((one) => one instanceof HTMLElement);
    if (!last || last.isConnected || document.activeElement !== document.body) return;
    const heir = outer.find((element) => element.isConnected);
    heir?.setAttribute("tabindex", "-1");
    heir?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
