// The pages work without this. It adds the copy buttons' action, and keeps what is running up to date.
const REFRESH_MS = 3000;

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // Plain HTTP on another host has no clipboard.
      source.closest("details").open = true;
      getSelection().selectAllChildren(source);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

for (const panel of document.querySelectorAll("[data-live]")) {
  let shown;
  const refresh = async () => {
    if (!document.hidden) {
      const response = await fetch(panel.dataset.live).catch(() => null);
      const html = response?.ok ? await response.text().catch(() => null) : null;
      panel.classList.toggle("stale", html === null);
      if (html !== null && html !== shown) panel.innerHTML = shown = html;
    }
    setTimeout(refresh, REFRESH_MS);
  };
  setTimeout(refresh, REFRESH_MS);
}
